"""The verdict on a note or a bundle."""

import io
from collections.abc import Iterator, Sequence
from functools import partial

from django.utils.translation import gettext as _
from PIL import Image, ImageDraw

from apps.analyses.charts import RUST
from apps.analyses.findings import Block, Facts, Finding, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.banknotes.findings import pictures
from apps.banknotes.findings.pictures import Data
from apps.banknotes.findings.wording import (
    CLASSES,
    MODELS,
    UNDEFINED,
    accuracy_limit,
    classes_in,
    number,
    set_facts,
    track_record,
)
from apps.banknotes.models import BanknoteSet
from apps.banknotes.services.verdicts import frozen_notes, note_names, reference_of
from apps.documents import services as documents
from apps.documents.models import Document
from intaglio import banknotes
from intaglio.percentages import percent, probability

LISTED = 100


def present(analysis: Analysis) -> Finding:
    found, reference = analysis.result, reference_of(analysis)
    assert found is not None
    notes, serials = found["classified"], frozen_notes(analysis).serials
    names = note_names(analysis, LISTED)
    if len(notes) == 1:
        conclusion = verdict_in_words(names[0], notes[0])
        blocks = [*_scan(analysis.parameters), *explain(reference, notes[0], serials[0], found["map"])]
    else:
        conclusion, blocks = _counts_in_words(found), list(_bundle(reference, found, names, serials))
    limits = [
        _(
            "“Genuine” means that the measurements are those of genuine notes. "
            "A forgery that matches them passes."
        ),
        _("A probability holds for notes that are forged as often as the reference notes are."),
        accuracy_limit(),
    ]
    if not reference.recipe:
        limits.append(
            _("The examiner vouches that the notes were measured in the same way as the reference notes.")
        )
    return Finding(
        conclusion=conclusion,
        blocks=blocks,
        method=_method(reference, found),
        limits=limits,
        inconclusive=found["counts"]["inconclusive"] == len(notes),
        adverse=found["counts"]["forged"] > 0,
    )


def verdict_in_words(name: str, note: Data) -> str:
    verdict = (
        _("inconclusive, and a possible new kind") if note["novel"] else str(CLASSES[note["verdict"]]).lower()
    )
    return f"{name}: {verdict}. {note['reason']}"


def explain(reference: BanknoteSet, note: Data, serial: str, reference_map: Data) -> Iterator[Block]:
    chance = _("None can be given") if note["p_forged"] is None else probability(note["p_forged"])
    facts = [(_("Probability of forgery"), chance)]
    if serial:
        facts.append(
            (_("Serial number"), f"{serial}. {banknotes.check_serial(serial, reference.currency).message}")
        )
    remoteness = {"genuine": _("Distance to genuine notes"), "forged": _("Distance to forged notes")}
    scale = _("%s, where over 1 is unlike all of them")
    for name in classes_in(note["remoteness"]):
        facts.append((remoteness[name], scale % number(round(note["remoteness"][name], 2), 3)))
    yield Facts(facts + set_facts(reference))
    if "place" in note:
        yield _map(reference_map, [note])
        yield _place(note["place"])
        yield _nearest(reference, note["nearest"])
        if note["tree"]:
            yield _reasons(note)


def _map(reference_map: Data, notes: Sequence[Data]) -> Picture:
    caption = _(
        "Notes that measure alike lie close together. The map flattens all measurements into two axes, so "
        "notes that look close may still differ."
    )
    draw = partial(pictures.note_map, reference_map, notes)
    return Picture("map", caption, draw, heading=_("Place among the reference notes"))


def _place(place: Sequence[Data]) -> Table:
    headings = {"genuine": _("Genuine notes below it"), "forged": _("Forged notes below it")}
    classes = [name for name in headings if f"{name}_percentile" in place[0]]
    return Table(
        [_("Measurement"), _("This note"), *(headings[name] for name in classes)],
        [
            [
                one["feature"],
                number(one["value"], 6),
                *(percent(one[f"{name}_percentile"] / 100) for name in classes),
            ]
            for one in place
        ],
    )


def _nearest(reference: BanknoteSet, nearest: Sequence[Data]) -> Table:
    shown = reference.features[:6]
    rows = []
    for one in nearest:
        known, kind = str(CLASSES["forged" if one["forged"] else "genuine"]), one["kind"]
        if (
            one["forged"]
            and kind
            and kind.casefold() not in ("forged", "counterfeit")
            and not kind.isdecimal()
        ):
            known = f"{known} ({kind})"
        rows.append([one["id"], known, number(one["distance"], 3), *map(number, one["values"][: len(shown)])])
    return Table([_("Note"), _("Known to be"), _("Distance"), *shown], rows, _("Nearest reference notes"))


def _reasons(note: Data) -> Text:
    tree = note["tree"]
    lines = [f"{index}. {step['text']}." for index, step in enumerate(tree["steps"], 1)]
    lines.append(_("Reference notes with the same answers: %(genuine)d genuine, %(forged)d forged.") % tree)
    if note["verdict"] == "inconclusive":
        lines.append(_("A tree answers for any note, however strange, so this is no verdict."))
    elif tree["says"] != note["verdict"]:
        lines.append(
            _(
                "The tree does not bear out the verdict, which comes from a model that did at least as well in testing."
            )
        )
    return Text("\n".join(lines), _("The decision tree's reasons"))


def _scan(parameters: Data) -> Iterator[Block]:
    if "region" in parameters:
        caption = _("The frame marks what was measured: %(width)d × %(height)d pixels from (%(x)d, %(y)d).")
        draw = partial(_framed, parameters["scan"], parameters["region"])
        shown = list(Document.objects.filter(pk=parameters["scan"]).values_list("file", flat=True))
        yield Picture("scan", caption % parameters["region"], draw, "image/jpeg", _("The scan"), shown)


def _framed(document_id: int, region: Data) -> bytes:
    document = Document.objects.get(pk=document_id)
    preview = documents.preview_of(document.file).content
    assert isinstance(preview, bytes)
    assert document.width is not None
    image = Image.open(io.BytesIO(preview)).convert("RGB")
    x, y, width, height = (
        region[side] * image.width / document.width for side in ("x", "y", "width", "height")
    )
    for colour, margin in (("white", 6), (RUST, 4)):
        ImageDraw.Draw(image).rectangle(
            (x - margin, y - margin, x + width + margin, y + height + margin), outline=colour, width=margin
        )
    framed = io.BytesIO()
    image.save(framed, "JPEG", quality=88)
    return framed.getvalue()


def _counts_in_words(found: Data) -> str:
    words = _(
        "Of %(total)d notes, the verdict is forged for %(forged)d, genuine for "
        "%(genuine)d and inconclusive for %(inconclusive)d."
    )
    words %= {**found["counts"], "total": len(found["classified"])}
    if found["novel"]:
        words += " " + _("Unlike every reference note, and so a possible new kind: %(novel)d.") % found
    return words


def _bundle(
    reference: BanknoteSet, found: Data, names: Sequence[str], serials: Sequence[str]
) -> Iterator[Block]:
    notes = found["classified"]
    yield _map(found["map"], notes)
    rows = []
    for name, note, serial in zip(names, notes, serials, strict=False):
        if banknotes.check_serial(serial, reference.currency).status == "invalid":
            serial = _("%s (not valid)") % serial
        verdict = _("Inconclusive: possible new kind") if note["novel"] else str(CLASSES[note["verdict"]])
        rows.append([name, verdict, probability(note["p_forged"]), serial or UNDEFINED])
    columns = [_("Note"), _("Verdict"), _("Probability of forgery"), _("Serial number")]
    shown = slice(None if any(serials) else -1)
    yield Table(columns[shown], [row[shown] for row in rows], _("The notes"))
    if len(notes) > LISTED:
        yield Text(_("These are the first %d. The analysis keeps the verdict on every note.") % LISTED)
    yield Facts(set_facts(reference), _("Compared with"))


def _method(reference: BanknoteSet, found: Data) -> str:
    parts = []
    if reference.recipe:
        parts.append(
            _(
                "The marked region is measured by the variance, skewness and kurtosis of its two-level db2 "
                "wavelet details, and by the entropy of its grey levels."
            )
        )
    if found["best"]:
        wording = _(
            "A decision tree, logistic regression and a kernel model were compared by nested, grouped "
            "cross-validation, and the best (%(model)s) was used, calibrated by Platt's method. A verdict "
            "needs a probability of 95%%, and a reference note of that class nearby."
        )
        parts.append(wording % {"model": str(MODELS[found["best"]]).lower()})
    else:
        parts.append(
            _("The set has too few forgeries for a verdict, so only the distance to its notes was checked.")
        )
    return " ".join([*parts, track_record(found["validation"])])
