"""Every route and method, as every role, as two outsiders to the case and as nobody.

Each module in `expected/` builds a row of each of its models and names who may use each route. A page and its
API twin share one expectation, and a route without one fails.
"""

import pytest
from django.urls import reverse
from drf_spectacular.generators import SchemaGenerator

from tests.access.routes import EXPECTED, ROUTES, address, send
from tests.access.who import THE_CASE
from tests.world import SECRET

pytestmark = pytest.mark.django_db


def is_refusal(response):
    to_sign_in = response.status_code == 302 and response.url.startswith(f"{reverse('account_login')}?next=")
    return to_sign_in or response.status_code in (401, 403, 404)


@pytest.mark.parametrize("route", ROUTES)
def test_route_admits_exactly_whom_it_should(force, route):
    name = route.removeprefix("api:")
    url = address(force, route)
    methods = ["get", "post", "put", "patch", "delete"]
    # The first to ask may use the route, and so finds the methods that it takes. The others try those.
    for person in sorted(force.clients, key=lambda person: person not in EXPECTED[name]):
        client = force.clients[person]["api" if route != name else "page"]
        answered = []
        for method in list(methods):
            response, content = send(client, method, url)
            assert response.status_code < 500 or name == "healthz"
            assert response["Cache-Control"] == "no-store"
            assert person in THE_CASE or SECRET.lower().encode() not in content.lower(), (
                f"{url} leaks to {person}"
            )
            if method not in ("get", "post"):
                assert response.status_code == 405 or "-" not in name, f"{method} {url}"
                methods.remove(method)
            elif response.status_code == 405:
                methods.remove(method)
            else:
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
