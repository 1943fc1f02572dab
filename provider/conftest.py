import json
import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["AESBENCH_PROGRAM"])
LISTING = json.loads(subprocess.check_output([PROGRAM, "list", "--format", "json"]))
BACKENDS = [backend["name"] for backend in LISTING["backends"] if backend["available"]]


@pytest.fixture(scope="session")
def identity(tmp_path_factory):
    """A key and its certificate, in one file."""
    file = tmp_path_factory.mktemp("identity") / "both.pem"
    words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout -"
    file.write_bytes(subprocess.check_output(["openssl", *words.split()]))
    return str(file)
