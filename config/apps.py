from importlib import import_module

from django.apps import AppConfig


class Installation(AppConfig):
    name = "config"

    def ready(self) -> None:
        # Here and not in `config/__init__.py`, so that the method commands never wait for Celery.
        import_module("config.celery")
