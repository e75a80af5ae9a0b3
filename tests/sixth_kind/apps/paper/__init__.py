"""A worked example: the thickness of a sheet of paper."""
