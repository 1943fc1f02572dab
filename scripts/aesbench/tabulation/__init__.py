"""Lays rows out by their settings, for `table` and for heat maps."""
