"""The commands that are written in Python. Each has add_options() and run()."""
