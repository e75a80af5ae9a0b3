"""Methods for paper."""
