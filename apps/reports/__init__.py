"""Reports, their review and their release."""
