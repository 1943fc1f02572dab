"""How fast is AES here? Sweeps, result files and figures, over the aesbench program."""

from .api import Record, SweepError, expand, include_dir, plot, read, sweep
from .errors import CommandError as Error

__all__ = ["Error", "Record", "SweepError", "expand", "include_dir", "plot", "read", "sweep"]
