"""The short way: from two heaps of crops to a ratio, with the writers and exhibits made on the way."""

from collections.abc import Sequence
from typing import Any

from django.core.files import File
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cases.models import Case, Person
from apps.documents.services import source_of
from apps.loops.models import Background
from apps.loops.services import ratios
from apps.portal import waits
from apps.portal.parts import Outcome
from apps.writers.models import Sample, Writer
from apps.writers.services.ready_cut import Heap, add_new_writers
from apps.writers.services.samples import label_for
from intaglio import handwriting, images, loops
from intaglio.errors import BadInput
from intaglio.handwriting.cutting import MOST_PIXELS

Uploads = Sequence["File[Any]"]


def ratio_from_crops(
    user: User,
    case: Case,
    *,
    questioned_crops: Uploads,
    known_crops: Uploads,
    character: str = "o",
    questioned_dpi: float | None = None,
    known_dpi: float | None = None,
    suspect: Person | None = None,
    light_ink: bool = False,
    thinned: bool = False,
    background: Background | None = None,
    **options: Any,
) -> Outcome:
    """All that can be refused is checked first, so that a refusal leaves nothing behind in the case."""
    background = background or ratios.usual_background(thinned)
    options["letters"] = [label_for(Sample.Kind.CHARACTER, character)]
    ratios.procedure_for(background, thinned, ratios.choices_for(user, background, **options)["harmonics"])
    heaps = (
        Heap(Writer.Kind.UNKNOWN, None, _("Questioned document"), questioned_crops, questioned_dpi),
        Heap(Writer.Kind.KNOWN, suspect, _("Reference writing"), known_crops, known_dpi),
    )
    for heap in heaps:
        _check(heap.files, heap.dpi, light_ink)
    writers, warnings = add_new_writers(user, case, heaps, character=character, light_ink=light_ink)
    ratio = ratios.of_writers(
        user,
        case,
        questioned_writer=writers[0],
        known_writer=writers[1].pk,
        background=background,
        thinned=thinned,
        **options,
    )
    return Outcome(ratio, warnings)


def _check(crops: Uploads, dpi: float | None, light_ink: bool) -> None:
    """One usable crop is enough: a bad one among good ones is left out with a warning."""
    if dpi is not None:
        loops.stated_dpi(dpi)
    faults, usable = [], False
    for crop in waits.counted(crops, end=0):
        try:
            seen = images.describe(source_of(crop), crop.name)
            if seen.pages > 1 or seen.width * seen.height > MOST_PIXELS:
                raise BadInput(_("It is a whole scan. Add it as handwriting, and cut its letters there."))
            if not usable:
                grey = images.read_image(source_of(crop), crop.name).grey
                handwriting.describe(~grey if light_ink else grey)
                usable = True
        except BadInput as error:
            faults.append(str(error) if str(crop.name) in str(error) else f"{crop.name}: {error}")
            continue
        if dpi is None and loops.plausible_dpi(seen.dpi) is None:
            message = _("%(file)s records no plausible resolution. State it.")
            raise BadInput(message % {"file": crop.name})
    if not usable:
        raise BadInput(" ".join(faults[:5]))
