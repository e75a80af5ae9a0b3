"""The one analysis record: frozen inputs, a queue, progress and a result."""
