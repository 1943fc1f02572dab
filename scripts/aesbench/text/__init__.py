"""Turns figures and tables into text. Users' text stays text in each form."""
