"""Finding what a Spanish reader would be shown in English."""

import polib
from django.conf import settings
from django.utils.translation.trans_real import DjangoTranslation

CATALOGUE = polib.pofile(settings.LOCALE_PATHS[0] / "es" / "LC_MESSAGES" / "django.po")


def watch_untranslated(monkeypatch):
    """A set that fills with the messages which are looked up in Spanish and not found."""
    # django-filter looks up "exact", and does not show it.
    known, missing = {"exact", *(entry.msgid for entry in CATALOGUE)}, set()
    look_up = DjangoTranslation.gettext

    def watched(language, message):
        told = look_up(language, message)
        if language.language() == "es" and told == message and message not in known:
            missing.add(message)
        return told

    monkeypatch.setattr(DjangoTranslation, "gettext", watched)
    return missing
