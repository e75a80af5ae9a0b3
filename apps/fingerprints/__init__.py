"""Fingerprints, screened for alteration."""
