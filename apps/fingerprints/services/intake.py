"""Adding prints to a case, declaring them, and having them screened."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.files import File
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case, Exhibit, Person
from apps.cases.services import add_exhibit
from apps.documents import services as documents
from apps.documents.models import Document
from apps.fingerprints.models import PLACES, Fingerprint, PrintSet, place_name
from apps.fingerprints.services import networks
from apps.portal import waits
from apps.portal.parts import Outcome
from intaglio import images
from intaglio.errors import BadInput

SCREEN = "fingerprints.screen"
MOST_MEGAPIXELS = 40
"""An A4 page at 600 dpi. A rolled print at 1000 dpi has 2.4."""
MOST_PRINTS = 20
"""Ten, and each of them taken again."""

Place = tuple[str, str]
UNDECLARED = ("", "")


@dataclass(frozen=True)
class Picture:
    """A file that has proved readable, with the finger that it is declared to show."""

    source: File[Any] | Document
    scan: images.Scan
    place: Place


def add_print(
    user: User,
    case: Case,
    *,
    file: File[Any],
    hand: str = "",
    finger: str = "",
    dpi: float | None = None,
    person: Person | None = None,
) -> PrintSet:
    picture = _read(file, _place(hand, finger))
    description = _("Fingerprint: %(name)s") % {"name": place_name(hand, finger) if hand else file.name}
    return _add_set(user, _new_exhibit(user, case, description, person), [picture], dpi)


def add_sheet(
    user: User,
    case: Case,
    *,
    files: Sequence[File[Any]] = (),
    dpi: float | None = None,
    person: Person | None = None,
    **fingers: File[Any] | None,
) -> Outcome:
    """`fingers` are named like `left_thumb`; `files` say it in their names. A bad one stops no other."""
    pictures, refused = _read_sheet(fingers, files)
    exhibit = _new_exhibit(user, case, _("Ten-print sheet"), person)
    return Outcome(_add_set(user, exhibit, pictures, dpi), refused)


def screen_document(
    user: User, document: Document, *, hand: str = "", finger: str = "", dpi: float | None = None
) -> PrintSet:
    return _add_set(user, document.exhibit, [_read(document, _place(hand, finger))], dpi)


def screen_exhibit(
    user: User, exhibit: Exhibit, *, dpi: float | None = None, **fingers: Document | None
) -> Outcome:
    """A sheet from files that the exhibit already has, such as those that an officer added."""
    pictures, refused = _read_sheet(fingers, ())
    return Outcome(_add_set(user, exhibit, pictures, dpi), refused)


def extend(
    user: User, print_set: PrintSet, *, file: File[Any], hand: str, finger: str, dpi: float | None = None
) -> None:
    """A print that was taken again takes the place, and the earlier one stays without a declared finger."""
    picture = _read(file, _place(hand, finger))
    document = _document(user, print_set.exhibit, picture)
    with audited():
        lock(print_set)
        if print_set.prints.filter(document=document).exists():
            raise BadInput(_("%(name)s is in this set already.") % {"name": file.name})
        if print_set.prints.count() >= MOST_PRINTS:
            raise BadInput(_("A set holds %(most)d prints at most. Start another.") % {"most": MOST_PRINTS})
        for earlier in print_set.prints.filter(hand=hand, finger=finger).exclude(hand=""):
            amend(user, earlier, hand="", finger="")
        _keep(user, print_set, picture, document, dpi)
        _screen_if_allowed(user, print_set)


@audited()
def declare(user: User, fingerprint: Fingerprint, *, hand: str, finger: str, dpi: float | None) -> PrintSet:
    """Correct a declaration. A print that held the new place takes the old one."""
    print_set = fingerprint.print_set
    lock(print_set)
    fingerprint.refresh_from_db()
    before, old = print_set.parameters(), {"hand": fingerprint.hand, "finger": fingerprint.finger}
    holder = None
    if _place(hand, finger) != UNDECLARED:
        holder = print_set.prints.filter(hand=hand, finger=finger).exclude(pk=fingerprint.pk).first()
    if holder:
        amend(user, holder, hand="", finger="")
    amend(user, fingerprint, hand=hand, finger=finger, dpi=dpi)
    if holder:
        amend(user, holder, **old)
    if print_set.parameters() != before:
        _screen_if_allowed(user, print_set)
    return print_set


@audited()
def screen(user: User, print_set: PrintSet) -> None:
    lock(print_set)
    if print_set.screening and print_set.screening.is_pending:
        raise BadInput(_("These prints are being screened already."))
    if not _screen_if_allowed(user, print_set):
        raise BadInput(_("A supervisor must first accept the terms and limits of the active model."))


def lock(print_set: PrintSet) -> None:
    print_set.refresh_from_db(from_queryset=PrintSet.objects.select_for_update())


def _screen_if_allowed(user: User, print_set: PrintSet) -> bool:
    model = networks.active() or networks.add_shipped(user)
    print_set.screening, print_set.review = None, PrintSet.State.UNSCREENED
    if model.is_cleared:
        pixels = {one.key: one.pixels for one in print_set.prints.select_related("pixels")}
        print_set.screening = analyses.start(
            user,
            SCREEN,
            print_set,
            title=_("Screening of the fingerprints in %(number)s") % {"number": print_set.exhibit.number},
            inputs={"model": model.snapshot, **pixels},
            parameters=print_set.parameters(),
        )
    print_set.save()
    return model.is_cleared


def _place(hand: str, finger: str) -> Place:
    if bool(hand) != bool(finger):
        raise BadInput(_("Declare both the hand and the finger, or neither."))
    return hand, finger


def place_in_name(name: str) -> Place | None:
    words = re.findall("[a-z]+", re.sub("([a-z])([A-Z])", r"\1 \2", name).lower())
    named = [(hand, finger) for hand, finger in PLACES if hand in words and finger in words]
    return named[0] if len(named) == 1 else None


def _read(source: File[Any] | Document, place: Place) -> Picture:
    name = source.name
    if isinstance(source, Document):
        _require_one_print(name, source.pages, (source.width or 0) * (source.height or 0))
        return Picture(source, documents.read_page(source), place)
    content = documents.source_of(source)
    seen = images.describe(content, name)
    _require_one_print(name, seen.pages, seen.width * seen.height)
    return Picture(source, images.read_image(content, name), place)


def _require_one_print(name: str | None, pages: int, pixels: int) -> None:
    if pages > 1:
        message = _("%(name)s has %(pages)d pages. Save each print as a file of its own.")
        raise BadInput(message % {"name": name, "pages": pages})
    if pixels > MOST_MEGAPIXELS * 10**6:
        message = _("%(name)s has more than %(most)d megapixels. Crop it to one print.")
        raise BadInput(message % {"name": name, "most": MOST_MEGAPIXELS})


def _read_sheet(
    fingers: Mapping[str, File[Any] | Document | None], files: Sequence[File[Any]]
) -> tuple[list[Picture], list[str]]:
    given: list[tuple[str, File[Any] | Document]] = [(name, one) for name, one in fingers.items() if one]
    given += [(file.name or "", file) for file in files]
    pictures: list[Picture] = []
    refused = []
    for name, source in waits.counted(given):
        try:
            pictures.append(_read_beside(pictures, source, place_in_name(name)))
        except BadInput as error:
            refused.append(str(error))
    if not pictures:
        raise BadInput(" ".join(refused) or _("Choose a file for at least one finger."))
    return pictures, refused


def _read_beside(others: Sequence[Picture], source: File[Any] | Document, place: Place | None) -> Picture:
    if place is None:
        message = _("The name %(name)s does not say which finger it shows. Add it under its finger.")
        raise BadInput(message % {"name": source.name})
    if any(other.place == place for other in others):
        message = _("%(name)s was left out: another file is given for this finger (%(place)s).")
        raise BadInput(message % {"name": source.name, "place": place_name(*place)})
    picture = _read(source, place)
    for other in others:
        if other.scan.grey.shape == picture.scan.grey.shape and (other.scan.grey == picture.scan.grey).all():
            message = _("%(name)s was left out: the same picture is given for another finger (%(place)s).")
            raise BadInput(message % {"name": source.name, "place": place_name(*other.place)})
    return picture


def _new_exhibit(user: User, case: Case, description: str, person: Person | None) -> Exhibit:
    return add_exhibit(
        user, case, kind=Exhibit.Kind.FINGERPRINTS, description=description[:300], person=person
    )


def _document(user: User, exhibit: Exhibit, picture: Picture) -> Document:
    source = picture.source
    return source if isinstance(source, Document) else documents.add_picture(user, exhibit, source)


def _add_set(user: User, exhibit: Exhibit, pictures: Sequence[Picture], dpi: float | None) -> PrintSet:
    originals = [_document(user, exhibit, picture) for picture in pictures]
    with audited():
        print_set = PrintSet.objects.create(exhibit=exhibit, added_by=user)
        record(user, "added", print_set)
        for picture, document in zip(pictures, originals, strict=True):
            _keep(user, print_set, picture, document, dpi)
        _screen_if_allowed(user, print_set)
    return print_set


def _keep(user: User, print_set: PrintSet, picture: Picture, document: Document, dpi: float | None) -> None:
    hand, finger = picture.place
    pixels = analyses.freeze({"grey": picture.scan.grey})
    fingerprint = print_set.prints.create(document=document, pixels=pixels, hand=hand, finger=finger, dpi=dpi)
    record(user, "added", fingerprint, hand=hand, finger=finger, dpi=dpi)
