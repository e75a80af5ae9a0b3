"""A likelihood ratio in words and pictures, for its page and for a report."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.analyses.findings import Block, Facts, Finding, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.loops import backgrounds, charts
from intaglio import loops

Json = Mapping[str, Any]
SIDES = {"questioned": gettext_lazy("Questioned"), "reference": gettext_lazy("Reference")}
REMARKS = {
    "open": gettext_lazy("open"),
    "filled": gettext_lazy("filled with ink"),
    "tiny": gettext_lazy("too small"),
    "centre_outside": gettext_lazy("centre outside the loop"),
    "blank": gettext_lazy("no ink"),
    "inverted": gettext_lazy("ink and paper inverted"),
    "crowded": gettext_lazy("not handwriting alone"),
    "coarse": gettext_lazy("coarsely scanned"),
    "several": gettext_lazy("one of several"),
    "beside_open": gettext_lazy("beside a larger open loop"),
    "not_star_shaped": gettext_lazy("not star-shaped"),
    "gap_closed": gettext_lazy("gap closed"),
}


def present(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    described = analysis.parameters["described"]
    has_ratio = result["log10_lr"] is not None
    propositions = result["propositions"]
    blocks: list[Block] = [
        Facts(
            [(_("Same writer"), propositions["same"]), (_("Different writers"), propositions["different"])],
            _("The two propositions"),
        )
    ]
    if has_ratio:
        blocks += [_ratio(result), *_pictures(result)]
    blocks += _material(result, described)
    if has_ratio:
        blocks += [_model(result), scale_table(result["scale"], _("The laboratory's verbal scale"))]
    notes = list(result["notes"])
    if has_ratio and analysis.parameters["listed_by_search"] and not analysis.parameters["database_search"]:
        notes.append(
            _(
                "A database search listed this writer too. The examiner states that they were a suspect before it."
            )
        )
    return Finding(
        conclusion=result["sentence"],
        blocks=blocks,
        method=_method(result, described["background"]),
        limits=[
            *notes,
            _("The ratio weighs the findings. It is not the probability that either proposition is true."),
            _("Only the size and shape of closed loops are weighed, and not the rest of the writing."),
            _(
                "The ratio holds only if the background stands for the relevant population, in like conditions."
            ),
        ],
        inconclusive=not has_ratio
        or loops.VerbalScale.of(result["scale"]).strength(result["log10_lr"]) is None,
    )


def scale_table(steps: Any, heading: str = "") -> Table:
    rows = [[_("under %s") % f"{steps[0][0]:,.0f}", _("none for either proposition")]]
    rows += [[_("from %s") % f"{ratio:,.0f}", word] for ratio, word in steps]
    return Table([_("Ratio, or its inverse"), _("Support")], rows, heading)


def length_text(length: float, unit: str) -> str:
    return f"{length:,.1f} mm" if unit == loops.MILLIMETRES else f"{length:,.1f} ({unit})"


def width_of(area: float) -> float:
    """The diameter of the circle of that area."""
    return 2 * math.sqrt(area / math.pi)


def _span(low: float, high: float) -> str:
    ends = {"low": loops.ratio_text(low), "high": loops.ratio_text(high)}
    return (_("always %(low)s") if ends["low"] == ends["high"] else _("%(low)s to %(high)s")) % ends


def _ratio(result: Json) -> Facts:
    line, ranges = result["calibration"], result["sensitivity"]
    held = {"lower": _(" (held at its lower bound)"), "upper": _(" (held at its upper bound)")}
    pairs = [
        (_("Likelihood ratio"), result["ratio"] + held.get(result["bounded"], "")),
        (_("In words"), result["verbal"]),
        (_("Bounds that the background allows"), _span(line["lower"], line["upper"])),
        (
            _("Over resampled backgrounds (middle 90%)"),
            _span(ranges["resampled"]["low"], ranges["resampled"]["high"]),
        ),
        (_("With each loop left out in turn"), _span(ranges["omitted"]["low"], ranges["omitted"]["high"])),
    ]
    return Facts(pairs, _("The ratio"))


def _pictures(result: Json) -> Iterator[Block]:
    line, log10_lr = result["calibration"], result["log10_lr"]
    yield Picture(
        "shapes",
        _(
            "The mean loop of each side, drawn at equal size. The band is one standard deviation either way. "
            "Above it stand the numbers of reference and of questioned loops. In the table, elongation and "
            "triangularity are the amplitudes of the second and third harmonic: a circle has 0 of both."
        ),
        partial(charts.mean_shapes, result["shapes"]),
        heading=_("The two mean shapes"),
    )
    yield _shapes(result)
    yield Picture(
        "map",
        _(
            "The two axes are the combinations of size and shape that best separate the background's writers, "
            "in units of one writer's own variation. Small marks are single loops, and large ones their means. "
            "The ratio uses all features, not only these two."
        ),
        partial(charts.writer_map, result["map"]),
        heading=_("Both samples among the background writers"),
    )
    yield Picture(
        "tippett",
        _(
            "Tippett plot: the ratios of %(same)d same-writer and %(different)d different-writer mock cases "
            "among the background's writers. The farther apart the curves, the better the method tells them apart."
        )
        % line,
        partial(charts.tippett, result["tippett"], log10_lr),
        heading=_("This case among mock cases"),
    )
    yield Picture(
        "sensitivity",
        _(
            "The dotted line is the reported ratio, and the shading spans its bounds. The bar is its range over "
            "100 new draws of the background's writers; each mark is the ratio without one loop."
        ),
        partial(charts.sensitivity, result["sensitivity"], log10_lr, (line["lower"], line["upper"])),
        heading=_("Sensitivity"),
    )


def _shapes(result: Json) -> Table:
    rows = []
    for shape in result["shapes"]:
        for side, name in SIDES.items():
            own = shape[side]
            harmonics = {one["order"]: one for one in own["harmonics"]}
            rows.append(
                [
                    f"{shape['character']}, {name.lower()}" if shape["character"] else str(name),
                    f"{width_of(own['area']):,.2f}",
                    f"{harmonics[2]['amplitude']:.3f}" if 2 in harmonics else "–",
                    f"{harmonics[2]['phase_degrees']:.0f}°" if 2 in harmonics else "–",
                    f"{harmonics[3]['amplitude']:.3f}" if 3 in harmonics else "–",
                ]
            )
    across = _("Size across (%(unit)s)") % result
    return Table(
        [_("Mean loop"), across, _("Elongation"), _("Slant (90° is upright)"), _("Triangularity")], rows
    )


def _material(result: Json, described: Json) -> Iterator[Block]:
    def counted(pairs: Any) -> str:
        return ", ".join(f"{REMARKS[code]} ({count})" for code, count in pairs) or "–"

    compared = result.get("loops", {})
    yield Table(
        [
            _("Side"),
            _("Source"),
            _("Loops compared"),
            _("Could not be measured"),
            _("Measured with a remark"),
        ],
        [
            [
                str(name),
                own["name"],
                str(compared.get(side, "–")),
                counted(own["refused"]),
                counted(own["warnings"]),
            ]
            for side, name in SIDES.items()
            for own in [described[side]]
        ],
        _("The loops"),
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
        text += " " + _("Without the people in the case, %(used)d writers remain.") % {"used": used}
    yield Text(f"{text}\n{background['population']}".strip(), _("The background"))


def _model(result: Json) -> Facts:
    line, model = result["calibration"], result["model"]
    pairs = [
        (_("Procedure"), result["procedure"]),
        (_("Letters compared"), ", ".join(result["letters"]) or _("not named")),
        (_("Harmonics compared"), str(len(result["shapes"][0]["reference"]["harmonics"]))),
        (_("Model"), _("%(name)s; shrinkage %(shrinkage)g") % model),
        (_("Score (not for reporting)"), f"{result['score']:.2f}"),
        (_("Calibration"), f"ln LR = {line['alpha']:.3f} + {line['beta']:.3f} × {_('score')}"),
        (
            _("A mock case"),
            _("%(reference_loops)g reference and %(questioned_loops)g questioned loops") % line,
        ),
        (_("Cllr on these mock cases"), f"{model['cllr']:.2f}"),
    ]
    return Facts(pairs, _("How it was computed"))


def _method(result: Json, background: Json) -> str:
    method = _(
        "Each loop's centre line is described by its area and its Fourier harmonics (Marquis and others, 2005). "
        "The two sides are compared under a two-level model of variation within and between writers (Bozza and "
        "others, 2008), integrated exactly, so that the same input always gives the same value. The model's score "
        "is calibrated on mock cases among the background's writers, and held within the bounds that those can "
        "vouch for (Vergeer and others, 2016). Cllr is the cost of a set of ratios: 0 is perfect, and always "
        "answering 1 scores 1."
    )
    done = backgrounds.standard_validations(background["id"]).filter(state=Analysis.State.DONE)
    validation: Any = done.values_list("result", flat=True).first()
    if not validation or validation["reason"]:
        return f"{method}\n{_('This background has no validation report.')}"
    figures = {**validation, "rate": f"{validation['misleading'][1]['different']:.1%}"}
    summary = _(
        "In this background's validation, with default settings and %(reference_loops)g reference and "
        "%(questioned_loops)g questioned loops, Cllr was %(cllr).2f, and %(rate)s of %(different)d "
        "different-writer comparisons gave a ratio above 10."
    )
    return f"{method}\n{summary % figures}"
