"""Whatever an officer can open is in the catalogue, with what it says when they are done."""

import re

import polib
from django.conf import settings
from django.utils import translation
from django.utils.translation.trans_real import DjangoTranslation

from apps.portal.parts import Action, parts
from tests.access.routes import EXPECTED, ROUTES, address, send
from tests.world import pages


def test_no_page_of_an_officer_is_left_in_english(db, force, monkeypatch):
    catalogue = polib.pofile(settings.LOCALE_PATHS[0] / "es" / "LC_MESSAGES" / "django.po")
    known, missing, look_up = {entry.msgid for entry in catalogue}, set(), DjangoTranslation.gettext

    def watched(language, message):
        told = look_up(language, message)
        if language.language() == "es" and told == message and message not in known:
            missing.add(message)
        return told

    theirs = [route for route in ROUTES if "officer" in EXPECTED.get(route, ()) and "schema" not in route]
    client = pages(force.officer)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "es"
    monkeypatch.setattr(DjangoTranslation, "gettext", watched)
    with translation.override("es"):
        assert [str(action.done) for action in parts(Action) if action.name in theirs and action.done]
        for route in theirs:
            send(client, "get", address(force, route))
    missing.discard("%(note)s of %(exhibit)s")  # In the catalogue, it would retell every phrase with "of".
    missing.discard("exact")  # django-filter looks it up, and does not show it.
    # Not Django's punctuation and months, nor the numbers that were filled into a sentence.
    assert {one for one in missing if re.search("[a-z]{3}", one) and "\x04" not in one} == set()
