import json
import os
import subprocess
from pathlib import Path

PROGRAM = Path(os.environ["AESBENCH_PROGRAM"])
LISTING = json.loads(subprocess.check_output([PROGRAM, "list", "--format", "json"]))
BACKENDS = [backend["name"] for backend in LISTING["backends"] if backend["available"]]
