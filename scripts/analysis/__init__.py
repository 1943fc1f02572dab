"""The commands that read result files: plot, report, compare, gate and reproduce."""
