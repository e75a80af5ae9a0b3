"""Whatever an officer can open is in the catalogue, with what it says when they are done."""

import re

from django.utils import translation

from apps.portal.parts import Action, parts
from tests.access.routes import EXPECTED, ROUTES, address, send
from tests.spanish import watch_untranslated
from tests.world import pages


def test_no_page_of_an_officer_is_left_in_english(db, force, monkeypatch):
    theirs = [route for route in ROUTES if "officer" in EXPECTED.get(route, ()) and "schema" not in route]
    client = pages(force.officer)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "es"
    missing = watch_untranslated(monkeypatch)
    with translation.override("es"):
        assert [str(action.done) for action in parts(Action) if action.name in theirs and action.done]
        for route in theirs:
            send(client, "get", address(force, route))
    missing.discard("%(note)s of %(exhibit)s")  # In the catalogue, it would retell every phrase with "of".
    # Not Django's punctuation and months, nor the numbers that were filled into a sentence.
    assert {one for one in missing if re.search("[a-z]{3}", one) and "\x04" not in one} == set()
