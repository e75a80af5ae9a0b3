"""Suspect banknotes and their reference sets."""
