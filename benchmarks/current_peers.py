"""What benchmarks/peers has put in its folder."""

import argparse
import os
from pathlib import Path

PROGRAM = Path("build/aesbench")
CURRENT_OPENSSL = "--set openssl.library=conda/lib/libcrypto.so"
CURRENT_GCRYPT = "--set gcrypt.library=conda/lib/libgcrypt.so"


def enter_folder(folder: str) -> None:
    """So that a space or a comma in the folder's name never reaches the command line."""
    if not (folder / PROGRAM).is_file():
        raise argparse.ArgumentTypeError(f"{folder / PROGRAM} is missing; run benchmarks/peers")
    os.chdir(folder)
