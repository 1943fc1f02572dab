"""Exit statuses, and the errors that lead to them."""

OK = 0
FAILED = 1
BAD_INPUT = 2
UNAVAILABLE = 3
REGRESSION = 4
INTERRUPTED = 130


class CommandError(Exception):
    """Ends the command with a message and a status."""

    def __init__(self, message: str, status: int = BAD_INPUT) -> None:
        super().__init__(message)
        self.status = status
