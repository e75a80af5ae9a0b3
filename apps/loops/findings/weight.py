"""A likelihood ratio in words and pictures, for its page and for a report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Facts, Finding, Picture, Table
from apps.analyses.models import Analysis
from apps.loops.findings import charts
from apps.loops.findings.material import material
from apps.loops.findings.wording import SIDES, Json, scale_table, width_of
from apps.loops.services import backgrounds
from intaglio import loops
from intaglio.loops.tables import is_raw
from intaglio.percentages import percent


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
    blocks += material(result, analysis.parameters)
    if has_ratio:
        blocks += [_model(result), scale_table(result["scale"], _("The laboratory's verbal scale"))]
    validation = _validation(described["background"]["id"])
    return Finding(
        conclusion=result["sentence"],
        blocks=blocks,
        method=_method(validation),
        limits=[*result["notes"], *_limits(analysis.parameters, validation)] if has_ratio else [],
        provisional=validation is None,
        inconclusive=not has_ratio
        or loops.VerbalScale.of(result["scale"]).strength(result["log10_lr"]) is None,
    )


def _limits(asked: Json, validation: Json | None) -> Iterator[str]:
    """What is particular to this case comes first."""
    if validation is None:
        yield _("No validation report of this background was at hand for this finding.")
    elif validation["cllr"] >= 1:
        yield _("In its validation this background did no better than always answering 1. Do not rely on it.")
    if asked["listed_by_search"] and not asked["database_search"]:
        yield _(
            "A database search listed this writer too. The examiner states that they were a suspect before it."
        )
    if asked["copies"]:
        yield _("Loops were measured on a copy. If copying changed their size, the ratio is wrong.")
    if any(asked["described"][side]["refused"] for side in SIDES):
        yield _("Loops that could not be measured are not weighed, nor is a habit of leaving loops open.")
    yield _("The ratio weighs the findings. It is not the probability that either proposition is true.")
    yield _("Only the size and shape of closed loops are weighed, and not the rest of the writing.")
    yield _(
        "The ratio holds only if the background stands for the relevant population, in like conditions. "
        "It does not cover an imitation, a disguise, or another writer singled out, such as a relative."
    )
    yield _("Mock cases share writers, so the bounds are on the generous side.")


def _span(low: float, high: float) -> str:
    ends = {"low": loops.ratio_text(low), "high": loops.ratio_text(high)}
    return ends["low"] if ends["low"] == ends["high"] else _("%(low)s to %(high)s") % ends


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
    misled = (
        _("%(as_misleading)d of %(different)d with different writers gave this ratio or a higher one")
        if result["log10_lr"] >= 0
        else _("%(as_misleading)d of %(same)d with one writer gave this ratio or a lower one")
    )
    return Facts(
        [*pairs, (_("Mock cases (tests with a known answer) that misled as much"), misled % line)],
        _("The ratio"),
    )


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
    rows, is_relative = [], is_raw(result["procedure"])
    for shape in result["shapes"]:
        unit = width_of(shape["reference"]["area"]) if is_relative else 1
        for side, name in SIDES.items():
            own = shape[side]
            harmonics = {one["order"]: one for one in own["harmonics"]}
            rows.append(
                [
                    f"{shape['character']}, {name.lower()}" if shape["character"] else str(name),
                    f"{width_of(own['area']) / unit:,.2f}",
                    f"{harmonics[2]['amplitude']:.3f}" if 2 in harmonics else "–",
                    f"{harmonics[2]['phase_degrees']:.0f}°" if 2 in harmonics else "–",
                    f"{harmonics[3]['amplitude']:.3f}" if 3 in harmonics else "–",
                ]
            )
    across = _("Size across (reference = 1)") if is_relative else _("Size across (%(unit)s)") % result
    return Table(
        [_("Mean loop"), across, _("Elongation"), _("Slant (90° is upright)"), _("Triangularity")], rows
    )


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
        (_("Cllr on the mock cases that it was fitted to"), f"{model['cllr']:.2f}"),
    ]
    return Facts(pairs, _("How it was computed"))


def _validation(background_id: int) -> Json | None:
    done = backgrounds.standard_validations(background_id).filter(state=Analysis.State.DONE)
    result: Any = done.values_list("result", flat=True).first()
    return result if result and not result["reason"] else None


def _method(validation: Json | None) -> str:
    method = _(
        "Each loop's centre line is described by its area and its Fourier harmonics (Marquis and others, 2005). "
        "The two sides are compared under a two-level model of variation within and between writers (Bozza and "
        "others, 2008), integrated exactly, so that the same input always gives the same value. The model's score "
        "is calibrated on mock cases, which are comparisons among the background's writers whose answer is known, "
        "and held within the bounds that those can "
        "vouch for (Vergeer and others, 2016). Cllr is the cost of a set of ratios: 0 is perfect, and always "
        "answering 1 scores 1."
    )
    if validation is None:
        return method
    figures = {**validation, "rate": percent(validation["misleading"][1]["different"])}
    summary = _(
        "In this background's validation, with default settings and %(reference_loops)g reference and "
        "%(questioned_loops)g questioned loops, Cllr was %(cllr).2f, and %(rate)s of %(different)d "
        "different-writer comparisons gave a ratio above 10."
    )
    return f"{method}\n{summary % figures}"
