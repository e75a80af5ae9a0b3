"""Disclosure bundles: writing one, and checking one with no database. docs/disclosure.md gives the format."""
