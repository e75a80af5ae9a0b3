"""Schemathesis against every operation of the API, on real rows. Each request is undone, so none is left out.

Too slow for `make test`: `uv run --group bench pytest tests/access/fuzz_api.py`.
"""

import pytest
import requests
import schemathesis
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.access.asking import undone
from tests.access.routes import EXPECTED, ROUTES, address

pytestmark = pytest.mark.django_db
EXAMPLES = 15


@pytest.fixture(scope="module")
def schema():
    described = OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True))
    return schemathesis.openapi.from_file(described.decode())


@pytest.mark.parametrize("route", [route for route in ROUTES if route.startswith("api:")])
def test_no_request_that_the_schema_suggests_is_a_fault(force, schema, route):
    name, url = route.removeprefix("api:"), address(force, route)
    person = next(
        one for one in ("supervisor", "examiner", "officer", "administrator") if one in EXPECTED[name]
    )
    slug, _, verb = (url.split("/")[2], *name.partition("-")[1:])
    operation = schema.find_operation_by_id(f"{slug}-{verb}" if verb in ("list", "detail") else name)
    statuses = []
    for mode in GenerationMode:

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode))
        def ask(case):
            sent = requests.Request(
                **case.as_transport_kwargs("http://testserver") | {"url": f"http://testserver{url}"}
            ).prepare()
            content_type = sent.headers.get("Content-Type", "")
            answer = undone(
                force.clients[person]["api"], sent.method, sent.path_url, sent.body or b"", content_type
            )
            statuses.append(answer.status_code)
            assert answer.status_code < 500, case

        try:
            ask()
        except Unsatisfiable, pytest.skip.Exception:  # An operation without fields has no wrong request.
            assert mode is GenerationMode.NEGATIVE
    assert set(statuses) & {200, 400}, "no request reached the operation"
