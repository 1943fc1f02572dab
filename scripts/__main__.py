"""Entry point of the archive that the aesbench program hands to Python."""

import sys

from aesbench.cli import main

sys.exit(main(sys.argv[1:]))
