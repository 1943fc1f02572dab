"""One module for each published work that aesbench reproduces."""
