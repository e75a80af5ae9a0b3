"""A background's validation report."""

from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from apps.analyses.findings import Facts, Finding, Picture, Table
from apps.analyses.models import Analysis
from apps.loops.findings import charts
from intaglio import loops
from intaglio.percentages import percent


def present(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    method = _(
        "Mock cases are made from the background's writers and weighed just as real cases are. Their own writers "
        "have no part in the model, its choice, the calibration or the bounds. A refusal counts as a ratio of 1."
    )
    if result["reason"]:
        return Finding(conclusion=result["reason"], method=method, inconclusive=True)
    conclusion = (
        _(
            "On mock cases the ratios have a Cllr of %(cllr).2f, where 0 is perfect and always answering 1 scores 1."
        )
        if result["cllr"] < 1
        else _(
            "With a Cllr of %(cllr).2f, the ratios are no better than always answering 1. Do not rely on them."
        )
    )
    misleading = _("Of %(count)d comparisons of different writers, %(rate)s gave a ratio above 10.") % {
        "count": result["different"],
        "rate": percent(result["misleading"][1]["different"]),
    }
    return Finding(
        conclusion=f"{conclusion % result} {misleading}",
        blocks=[
            Picture(
                "tippett",
                _("The farther apart the two curves, the better writers are told apart."),
                partial(charts.tippett, result["tippett"]),
                heading=_("Tippett plot"),
            ),
            _figures(result, analysis.parameters),
            Table(
                [
                    _("By a ratio beyond"),
                    _("Same-writer cases that support different writers"),
                    _("Different-writer cases that support the same writer"),
                ],
                [
                    [str(one["ratio"]), percent(one["same"]), percent(one["different"])]
                    for one in result["misleading"]
                ],
                _("Rates of misleading evidence"),
            ),
            Picture(
                "calibration",
                _(
                    "Ratios that mean what they say lie near the diagonal. A triangle marks a range of ratios in "
                    "which all mock cases were of one kind."
                ),
                partial(charts.calibration, result["calibration"]),
                heading=_("Calibration"),
            ),
            Picture(
                "cross-entropy",
                _(
                    "What is still unknown after the ratio, at each prior. Below the dotted curve, the ratios help."
                ),
                partial(charts.cross_entropy, result["cross_entropy"]),
                heading=_("Empirical cross-entropy"),
            ),
        ],
        method=method,
        limits=[
            *result["notes"],
            _("Mock cases share writers, so the rates are less certain than their number suggests."),
        ],
        inconclusive=result["cllr"] >= 1,
    )


def _figures(result: Any, asked: Any) -> Facts:
    chosen = f"nw = {asked['nw']:g}" if "nw" in asked else _("chosen by the background")
    pairs = [
        (_("Cllr"), f"{result['cllr']:.3f}"),
        (_("Its minimum, with perfect calibration"), f"{result['cllr_min']:.3f}"),
        (_("Writers"), str(result["writers"])),
        (
            _("Comparisons"),
            _("%(same)d same-writer, %(different)d different-writer; %(refused)d refused") % result,
        ),
        (
            _("A mock case"),
            _("%(reference_loops)g reference and %(questioned_loops)g questioned loops") % result,
        ),
        (
            _("Lowest and highest ratio"),
            ", ".join(loops.ratio_text(result[end]) for end in ("lowest", "highest")),
        ),
        (_("Model"), _("constant W") if asked.get("constant_w") else chosen),
    ]
    pairs += [(_("Harmonics compared"), str(asked["harmonics"]))] if "harmonics" in asked else []
    return Facts(pairs, _("Figures"))
