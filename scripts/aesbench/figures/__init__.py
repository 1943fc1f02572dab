"""Draws with matplotlib."""
