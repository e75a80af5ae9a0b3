"""One run of the measuring, as a finding: every crop with what was found in it."""

from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Finding, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.loops.findings import overlays
from apps.writers.models import Sample
from apps.writers.services.samples import exhibits_of
from intaglio import images

CROPS_IN_A_PICTURE = 48


def present(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    crops = result["crops"]
    caption = _(
        "Over each crop, the centre line of its loops (solid) and the curve that their harmonics describe (dashed). "
        "A ring marks the place of a fault. Below it stand the letter and the sample's number."
    )
    shown = files_of(crops)
    blocks: list[Block] = [
        Picture(f"crops-{start}", caption, partial(_sheet, analysis, start), pixels_from=shown)
        for start in range(0, len(crops), CROPS_IN_A_PICTURE)
    ]
    if not analysis.is_recomputable:
        blocks = [Text(_("The crops have been erased."))]
    if refused := [[str(crop["id"]), remark["reason"]] for crop in crops for remark in crop["refused"]]:
        blocks.append(Table([_("Sample"), _("Reason")], refused, _("What could not be measured")))
    counts = {"crops": len(crops), "found": sum(bool(crop["loops"]) for crop in crops)}
    return Finding(
        conclusion=_("A closed loop was measured in %(found)d of %(crops)d crops.") % counts,
        blocks=blocks,
        method=_(
            "The centre line of the ink around each hole is traced, and its distance from its centre is expanded "
            "in Fourier harmonics (Marquis and others, 2005). Procedure: %(procedure)s."
        )
        % result,
        limits=[_("Any enclosed paper counts as a loop, also where two letters touch.")],
    )


def files_of(crops: list[dict[str, Any]]) -> list[str]:
    """The hashes of the files that these were cut from."""
    samples = Sample.objects.filter(pk__in=[crop["id"] for crop in crops])
    return sorted(set(samples.values_list("file", flat=True)))


def exhibits_measured(analysis: Analysis) -> list[int]:
    return exhibits_of(Sample.objects.filter(pk__in=[crop["id"] for crop in analysis.parameters["crops"]]))


def has_changed(analysis: Analysis) -> bool:
    asked = {(crop["id"], crop["character"], crop["light_ink"]) for crop in analysis.parameters["crops"]}
    samples = analysis.subject.samples().filter(pk__in=[crop[0] for crop in asked])
    return asked != set(samples.values_list("pk", "character", "page__writing__light_ink"))


def _sheet(analysis: Analysis, start: int) -> bytes:
    result: Any = analysis.result
    pixels, tiles = analysis.snapshots()["crops"], []
    pairs = list(zip(analysis.parameters["crops"], result["crops"], strict=True))
    for asked, crop in pairs[start : start + CROPS_IN_A_PICTURE]:
        drawing = overlays.over_ink(images.png(pixels[str(crop["id"])]), crop["loops"], crop["refused"])
        tiles.append((drawing, f"{asked['character']} · {crop['id']}"))
    return overlays.contact_sheet(tiles)
