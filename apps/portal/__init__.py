"""Turns what the apps declare into pages and API routes, behind the gate."""
