"""The rules of `compare` and `gate`."""
