"""Finds a command's module, and turns its errors into a message and a status."""

import argparse
import errno
import importlib
import io
import os
import signal
import sys

from .errors import BAD_INPUT, INTERRUPTED, UNAVAILABLE, CommandError
from .text import output

_OUT_OF_MEMORY = "out of memory; give it fewer rows at a time, or raise the memory limit"


class _Parser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> None:
        output.show([self.format_help()])  # argparse would hide a failure to write


def _fold_case(words: list[str]) -> list[str]:
    """Lowers option names, but not their values, nor anything after `--`."""
    end = words.index("--") if "--" in words else len(words)
    folded = []
    for word in words[:end]:
        name, equals, value = word.partition("=")
        folded.append(name.lower() + equals + value if word.startswith("--") else word)
    return folded + words[end:]


def _run(words: list[str]) -> int:
    command = importlib.import_module(f"{__package__}.commands.{words[0]}")
    parser = _Parser(prog=f"aesbench {words[0]}", description=command.__doc__, allow_abbrev=False)
    command.add_options(parser)
    parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
    return int(command.run(parse(_fold_case(words[1:]))))


def main(words: list[str]) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # NumPy's library would reserve memory for a thread on every CPU, which nothing here needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        return _run(words)
    except CommandError as error:
        message, status = str(error), error.status
    except ModuleNotFoundError as error:
        message = f"`{words[0]}` needs Python's {error.name}; install python3-{error.name}"
        status = UNAVAILABLE
    except ImportError as error:
        # Under a tight memory limit, a library cannot even be mapped.
        cause = str(error).strip().splitlines()[-1]
        message = f"`{words[0]}` cannot load a library; is memory limited? {cause}"
        status = UNAVAILABLE
    except MemoryError:
        message, status = _OUT_OF_MEMORY, BAD_INPUT
    except OSError as error:
        place = "" if error.filename is None else f"'{error.filename}': "
        cause = error.strerror or str(error)
        message = _OUT_OF_MEMORY if error.errno == errno.ENOMEM else place + cause
        status = BAD_INPUT
    except KeyboardInterrupt:
        message, status = "interrupted", INTERRUPTED
    print(f"aesbench: {output.plain_text(message)}", file=sys.stderr)
    return status
