"""Proof and retention: the trail as supervisors read it, disclosure, erasure and integrity."""
