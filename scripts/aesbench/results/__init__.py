"""Reads result files, and groups their rows into series."""
