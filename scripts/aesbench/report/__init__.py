"""Puts the findings into sentences, tables and a page."""
