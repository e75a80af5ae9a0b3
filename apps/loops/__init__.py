"""Measured loops, background populations and likelihood ratios."""
