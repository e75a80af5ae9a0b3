"""Figures and names as every banknote finding writes them."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.banknotes.models import BanknoteSet
from intaglio.percentages import interval, percent

CLASSES = {
    "genuine": gettext_lazy("Genuine"),
    "forged": gettext_lazy("Forged"),
    "inconclusive": gettext_lazy("Inconclusive"),
}
MODELS = {
    "tree": gettext_lazy("Decision tree"),
    "logistic": gettext_lazy("Logistic regression"),
    "kernel": gettext_lazy("Kernel model"),
}
UNDEFINED = "–"


def number(value: float | None, digits: int = 5) -> str:
    return UNDEFINED if value is None else f"{value + 0.0:.{digits}g}".replace("-", "−")


def rate(measured: Mapping[str, Any] | None) -> str:
    if measured is None:
        return UNDEFINED
    words = {"rate": percent(measured["rate"]), "interval": interval(measured["low"], measured["high"])}
    return _("%(count)d of %(of)d (%(rate)s; 95%% interval %(interval)s)") % {**measured, **words}


def classes_in(by_class: Mapping[str, Any]) -> list[str]:
    """In a fixed order, which stored JSON does not keep."""
    return [name for name in CLASSES if name in by_class]


def track_record(verdicts: Mapping[str, Any]) -> str:
    if verdicts["wrong"] is None:
        wording = _("In cross-validation no note got a verdict. Flagged as a possible new kind: %(novel)s.")
        return wording % {"novel": rate(verdicts["novel"])}
    wording = _(
        "Each reference note was judged as if it were unknown (cross-validation). Wrong verdicts: %(wrong)s. "
        "Inconclusive: %(inconclusive)s."
    )
    return wording % {"wrong": rate(verdicts["wrong"]), "inconclusive": rate(verdicts["inconclusive"])}


def set_facts(reference: BanknoteSet) -> list[tuple[str, str]]:
    counts = {"genuine": reference.genuine, "forged": reference.forged}
    facts = [
        (_("Reference set"), str(reference)),
        (_("Reference notes"), _("%(genuine)d genuine and %(forged)d forged") % counts),
        (_("Source"), reference.source),
        (_("Taken as genuine"), reference.genuine_label),
        (_("Measured by"), reference.measured_by if reference.recipe else ""),
    ]
    return [(label, value) for label, value in facts if value]


def accuracy_limit() -> str:
    return _(
        "The error rates come from cross-validation on this reference set alone. Accuracy from photographs and "
        "scans is known only from each laboratory's own cross-validation."
    )
