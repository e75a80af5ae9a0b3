"""The laboratory's catalogue of allograph types."""

import unicodedata
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.models import User
from apps.audit.trail import amend, audited, record
from apps.portal.parts import Outcome
from apps.writers.models import Allograph
from intaglio.errors import BadInput

COMMON = (
    (gettext_lazy("Cursive a"), "aàáâäã", gettext_lazy("One bowl with a stem on its right.")),
    (gettext_lazy("Print a"), "aàáâäã", gettext_lazy("Two storeys: a hook over a small bowl.")),
    (gettext_lazy("Looped e"), "eèéêë", gettext_lazy("One stroke that closes an eye.")),
    (gettext_lazy("Greek e"), "eèéêë", gettext_lazy("Two open curves, like an epsilon.")),
    (gettext_lazy("Cursive r"), "r", gettext_lazy("A rising stroke, a shoulder and a downstroke.")),
    (gettext_lazy("Print r"), "r", gettext_lazy("A stem with an arm to its right.")),
    (gettext_lazy("Cursive s"), "s", gettext_lazy("A rising stroke and one belly.")),
    (gettext_lazy("Print s"), "s", gettext_lazy("A double curve.")),
    (gettext_lazy("Looped stem"), "bdfghjklqy", gettext_lazy("The ascender or descender is a loop.")),
    (gettext_lazy("Plain stem"), "bdfghjklqy", gettext_lazy("The ascender or descender is one line.")),
    (gettext_lazy("Open 4"), "4", gettext_lazy("The strokes do not meet at the top.")),
    (gettext_lazy("Closed 4"), "4", gettext_lazy("The strokes form a triangle.")),
    (gettext_lazy("Plain 7"), "7", gettext_lazy("Two strokes, without a bar.")),
    (gettext_lazy("Barred 7"), "7", gettext_lazy("A bar crosses the stem.")),
)


@audited()
def add_allograph(user: User, *, name: str, characters: str = "", **details: Any) -> Allograph:
    _check_name(name)
    allograph = Allograph.objects.create(name=name, characters=_composed(characters), **details)
    record(user, "added", allograph)
    return allograph


@audited()
def change_allograph(user: User, allograph: Allograph, *, name: str, characters: str, **details: Any) -> None:
    _check_name(name, allograph.pk)
    amend(user, allograph, name=name, characters=_composed(characters), **details)


@audited()
def add_common(user: User) -> Outcome:
    present = {name.casefold() for name in Allograph.objects.values_list("name", flat=True)}
    for name, characters, description in COMMON:
        if str(name).casefold() not in present:
            add_allograph(user, name=str(name), characters=characters, description=str(description))
    return Outcome(url=reverse("allograph-list"))


def _composed(characters: str) -> str:
    return unicodedata.normalize("NFC", characters)


def _check_name(name: str, own: int | None = None) -> None:
    """A table of labels names a type in any case, so two may not differ by case alone."""
    if any(other.pk != own and other.name.casefold() == name.casefold() for other in Allograph.objects.all()):
        raise BadInput(_("The catalogue already has a type named “%s”. Choose another name.") % name)
