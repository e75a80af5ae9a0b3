"""Officers read in their browser's language. What is stored is in the installation's, whoever caused it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import polib
from django.conf import settings
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.utils import translation
from django.utils.functional import lazy

from apps.gate import ADMINISTRATORS, LABORATORY

PLACE = re.compile(r"%\((\w+)\)s")


class OfficersLanguage(LocaleMiddleware):
    """Only the officer's pages are translated, so everyone else and every program gets English."""

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        user: Any = request.user
        if "Authorization" in request.headers or (user.pk and user.holds(LABORATORY | ADMINISTRATORS)):
            translation.activate(settings.LANGUAGE_CODE)


@contextmanager
def language_of_record() -> Iterator[None]:
    """For whatever makes text that is kept or printed. Also usable as a decorator."""
    with translation.override(settings.LANGUAGE_CODE):
        yield


def retold(text: str) -> str:
    """A finished English sentence, such as a refusal or a notification, in the reader's language."""
    if translation.get_language() == settings.LANGUAGE_CODE:
        return text
    for sentence, pattern in _sentences():
        if sentence.endswith(".") == text.endswith(".") and (found := pattern.fullmatch(text)):
            values = {name: retold(value) for name, value in found.groupdict().items()}
            return translation.gettext(sentence) % values
    return translation.gettext(text)


retold_lazy = lazy(retold, str)


@cache
def _sentences() -> list[tuple[str, re.Pattern[str]]]:
    """The translated sentences that have places to fill, the most particular first."""
    catalogues = Path(settings.LOCALE_PATHS[0]).glob("*/LC_MESSAGES/django.po")
    sentences = {entry.msgid for path in catalogues for entry in polib.pofile(path) if entry.msgstr}
    return [
        (sentence, re.compile(_pattern(sentence)))
        for sentence in sorted(filter(PLACE.search, sentences), key=lambda one: -len(PLACE.sub("", one)))
    ]


def _pattern(sentence: str) -> str:
    parts = PLACE.split(sentence)
    return "".join(f"(?P<{part}>.+?)" if odd % 2 else re.escape(part) for odd, part in enumerate(parts))
