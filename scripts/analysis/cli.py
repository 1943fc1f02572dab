"""Finds a command's module. Each has add_options() and run()."""

import argparse
import importlib
import signal
import sys

from .errors import BAD_INPUT, INTERRUPTED, UNAVAILABLE, CommandError


def _fold_case(words: list[str]) -> list[str]:
    """Lowers option names, but not their values, nor anything after `--`."""
    end = words.index("--") if "--" in words else len(words)
    folded = []
    for word in words[:end]:
        name, equals, value = word.partition("=")
        folded.append(name.lower() + equals + value if word.startswith("--") else word)
    return folded + words[end:]


def main(words: list[str]) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        command = importlib.import_module(f"{__package__}.{words[0]}")
        parser = argparse.ArgumentParser(
            prog=f"aesbench {words[0]}", description=command.__doc__, allow_abbrev=False
        )
        command.add_options(parser)
        parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
        return int(command.run(parse(_fold_case(words[1:]))))
    except CommandError as error:
        message, status = str(error), error.status
    except ModuleNotFoundError as error:
        message = f"`{words[0]}` needs Python's {error.name}; install python3-{error.name}"
        status = UNAVAILABLE
    except OSError as error:
        message, status = f"'{error.filename}': {error.strerror}", BAD_INPUT
    except KeyboardInterrupt:
        message, status = "interrupted", INTERRUPTED
    print(f"aesbench: {message}", file=sys.stderr)
    return status
