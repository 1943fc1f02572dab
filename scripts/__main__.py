"""Entry point of the archive that the aesbench program hands to Python."""
