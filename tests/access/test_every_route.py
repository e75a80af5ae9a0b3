"""Every route and method, as every role, as two outsiders to the case and as nobody.

Each module in `expected/` builds a row of each of its models and names who may use each route. A page and its
API twin share one expectation, and a route without one fails.
"""

from importlib import import_module
from pathlib import Path

import pytest
from django.db import transaction
from django.test import override_settings
from django.urls import URLResolver, get_resolver, reverse
from drf_spectacular.generators import SchemaGenerator

from apps.portal.parts import Endpoint, parts
from tests.access.who import PUBLIC, THE_CASE
from tests.trial import trial_kind
from tests.world import SECRET, World, api, body, pages, work

pytestmark = pytest.mark.django_db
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


@pytest.fixture(scope="module")
def force(django_db_setup, django_db_blocker, tmp_path_factory):
    with (
        django_db_blocker.unblock(),
        override_settings(MEDIA_ROOT=tmp_path_factory.mktemp("files")),
        trial_kind(),
        transaction.atomic(),
    ):
        world = World()
        world.rows = {}
        for module in MODULES:
            world.rows |= module.build(world)
        work()
        people = {name: getattr(world, name, None) for name in sorted(PUBLIC)}
        world.clients = {name: {"page": pages(user), "api": api(user)} for name, user in people.items()}
        yield world
        transaction.set_rollback(True)


def send(client, method, url):
    """One request that leaves nothing behind."""
    cookies = {name: morsel.value for name, morsel in client.cookies.items()}
    with transaction.atomic():
        response = getattr(client, method)(url)
        content = body(response)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    return response, content


def is_refusal(response):
    to_sign_in = response.status_code == 302 and response.url.startswith(f"{reverse('account_login')}?next=")
    return to_sign_in or response.status_code in (401, 403, 404)


@pytest.mark.parametrize("route", ROUTES)
def test_route_admits_exactly_whom_it_should(force, route):
    name = route.removeprefix("api:")
    values = dict(PATH_VALUES.get(name, {}))
    if ROUTES[route]:
        values["pk"] = force.rows[name if name in force.rows else name.split("-")[0]].pk
    url = reverse(route, kwargs=values)
    for person, clients in force.clients.items():
        client = clients["api" if route != name else "page"]
        answered = []
        for method in ("get", "post", "put", "patch", "delete"):
            response, content = send(client, method, url)
            assert response.status_code < 500 or name == "healthz"
            assert response["Cache-Control"] == "no-store"
            assert person in THE_CASE or SECRET.lower().encode() not in content.lower(), (
                f"{url} leaks to {person}"
            )
            if response.status_code != 405 and (method in ("get", "post") or "-" in name):
                answered.append(not is_refusal(response))
        assert set(answered) == {person in EXPECTED[name]}, f"{url} as {person}"


@pytest.mark.parametrize("route", [route for route in ROUTES if route.endswith(("-list", "-search"))])
def test_searching_and_filtering_tell_an_outsider_nothing(force, route):
    """The answer for something that exists is the answer for something that does not."""
    for person in ("outsider", "colleague", "administrator"):
        client = force.clients[person]["api" if route.startswith("api:") else "page"]
        _, found = send(client, "get", f"{reverse(route)}?q={SECRET[:-1]}")
        assert SECRET.encode() not in found
        if route.startswith("api:"):
            for field, real in {"case": force.case.pk, "exhibit": force.exhibit.pk}.items():
                answers = [
                    send(client, "get", f"{reverse(route)}?{field}={pk}&page_size=500")
                    for pk in (real, 999_999)
                ]
                assert answers[0][0].status_code == answers[1][0].status_code
                if "audit" not in reverse(route):  # Where the asking itself is a new row.
                    assert answers[0][1] == answers[1][1]


@pytest.mark.parametrize("endpoint", parts(Endpoint), ids=lambda endpoint: endpoint.name)
def test_ids_in_a_request_cannot_name_rows_behind_the_gate(force, endpoint):
    row = None if endpoint.roles is not None else force.rows[endpoint.on._meta.model_name]
    for field in endpoint.form(user=force.outsider, row=row).fields.values():
        for choice in getattr(field, "queryset", ()):
            assert choice.permits(force.outsider)
            assert SECRET not in str(choice)


def test_no_expectation_is_left_over():
    assert set(EXPECTED) == {route.removeprefix("api:") for route in ROUTES}


def test_schema_describes_every_api_route(force, capsys):
    operations = [
        one for path in SchemaGenerator().get_schema(public=True)["paths"].values() for one in path.values()
    ]
    assert len({one["operationId"] for one in operations}) == sum(
        route.startswith("api:") for route in ROUTES
    )
    assert capsys.readouterr().err == ""
