"""Results in words and pictures, for pages and reports alike."""
