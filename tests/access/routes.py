"""The URL table, with what `expected/` says of it."""

from importlib import import_module
from pathlib import Path

from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse

from tests.world import body

MODULES = [
    import_module(f"tests.access.expected.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("expected/*.py"))
]
EXPECTED = {
    name: who for module in MODULES for names, who in module.EXPECTED.items() for name in names.split()
}
PATH_VALUES = {
    name: values for module in MODULES for name, values in getattr(module, "PATH_VALUES", {}).items()
}


def routes(patterns=None, namespace=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(
                pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace
            )
        else:
            yield f"{namespace}{pattern.name}", "pk" in pattern.pattern.converters


ROUTES = dict(routes())


def row_for(force, name):
    return force.rows[name if name in force.rows else name.split("-")[0]]


def address(force, route):
    name = route.removeprefix("api:")
    row = {"pk": row_for(force, name).pk} if ROUTES[route] else {}
    return reverse(route, kwargs=PATH_VALUES.get(name, {}) | row)


def send(client, method, url, *data):
    """One request that leaves nothing behind."""
    cookies = {name: morsel.value for name, morsel in client.cookies.items()}
    with transaction.atomic():
        response = getattr(client, method)(url, *data)
        content = body(response)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    return response, content
