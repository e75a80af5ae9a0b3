"""Settings, URLs, Celery and the `intaglio` command."""
