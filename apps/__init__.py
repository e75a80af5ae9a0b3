"""The case system: a Django app for each thing that its users talk about."""
