"""What a likelihood ratio rests on: both sides' loops, the background, and the examiner's choices."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Table, Text
from apps.loops.findings.wording import REMARKS, SIDES, Json
from apps.writers.models import Page
from intaglio.loops.limits import HARMONICS


def material(result: Json, asked: Json) -> Iterator[Block]:
    described = asked["described"]

    def counted(pairs: Any) -> str:
        return ", ".join(f"{REMARKS[code]} ({count})" for code, count in pairs) or "–"

    def resolutions(pairs: Any) -> str:
        each = (f"{dpi:,} dpi, {Page.DpiOrigin(origin).label.lower()}" for dpi, origin in pairs)
        return "; ".join(each) or _("as in the imported table")

    columns = [
        [
            own["name"],
            resolutions(own["resolutions"]),
            str(result.get("loops", {}).get(side, "–")),
            counted(own["refused"]),
            counted(own["warnings"]),
            str(own["removed"] or "–"),
        ]
        for side in SIDES
        for own in [described[side]]
    ]
    labels = [
        _("Source"),
        _("Scale"),
        _("Loops compared"),
        _("Could not be measured"),
        _("Measured with a remark"),
        _("Samples removed after measuring"),
    ]
    yield Table(
        [_("Side"), *map(str, SIDES.values())], list(zip(labels, *columns, strict=True)), _("The loops")
    )
    taken_in = [{"side": side, **one} for side in SIDES for one in described[side]["taken_in"]]
    for heading, decisions in (
        (_("Loops left out"), result["left_out_loops"]),
        (_("Loops used by an examiner's decision"), taken_in),
    ):
        if decisions:
            rows = [
                [one["label"], str(SIDES[one["side"]]), one["reason"], one["by"] or _("By rule")]
                for one in decisions
            ]
            yield Table([_("Loop"), _("Side"), _("Reason"), _("Decided by")], rows, heading)
    background = described["background"]
    text = _("%(name)s: %(loops)d loops of %(writers)d writers.") % background
    if used := result.get("background_writers"):
        remain = (
            _("Without the people in the case and those whom the examiner named, %(used)d writers remain.")
            if asked["also_leave_out"]
            else _("Without the people in the case, %(used)d writers remain.")
        )
        text += " " + remain % {"used": used}
    population = background["population"] or _("Whom it stands for has not been stated.")
    yield Text(f"{text}\n{population}", _("The background"))
    yield Text(
        "\n".join(_settings(asked)) or _("None: all settings are the defaults."),
        _("Settings that the examiner chose"),
    )


def _settings(asked: Json) -> Iterator[str]:
    """Each can move the ratio, so a court is told that it was a choice."""
    if asked["letters"]:
        yield _("Only these letters: %s.") % ", ".join(asked["letters"])
    if asked["harmonics"] != min(HARMONICS, asked["described"]["background"]["harmonics"]):
        yield _("Harmonics compared: %(harmonics)d.") % asked
    if asked["nw"] or asked["constant_w"]:
        model = f"nw = {asked['nw']:g}" if asked["nw"] else _("constant W")
        yield _("The model was fixed at %s, and not chosen by the background.") % model
    if asked["also_leave_out"]:
        yield _("Also left out of the background: %s.") % ", ".join(asked["also_leave_out"])
