"""Limits that a form needs to know without loading the methods."""

MINIMUM_WRITERS = 8
"""Background writers with two or more loops of a letter, once the people in the case are left out."""
HARMONICS = 4
MOST_HARMONICS = 16
MOST_SAMPLES = 4096
WIDEST_GAP = 100
