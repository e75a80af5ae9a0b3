"""What the pages of sets, prints and models show. The API's readings give the same."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.fingerprints.findings import examined, wording
from apps.fingerprints.findings.screened import Screened, ScreenedPrint
from apps.fingerprints.models import PLACES, Fingerprint, PrintModel, PrintResult, PrintSet, place_name
from apps.fingerprints.services import networks
from apps.gate import Right
from intaglio.percentages import probability


@dataclass(frozen=True)
class Box:
    """One print on a sheet, or the gap where it would be."""

    name: str
    fingerprint: Fingerprint | None = None
    verdict: str = ""
    tone: str = ""
    probability: str = ""
    estimate: str = ""
    map_url: str = ""
    remarks: list[str] = field(default_factory=list)
    particulars: list[tuple[str, str]] = field(default_factory=list)
    results: list[PrintResult] = field(default_factory=list)


def _box(screened: Screened, one: ScreenedPrint) -> Box:
    entry, decided = one.entry, one.results[0]
    verdict, remarks = wording.verdict(entry), wording.remarks(entry)
    tone = "inconclusive" if one.is_refused else "adverse" if entry["altered"] else "plain"
    if decided.alteration not in ("", decided.proposed):  # The examiner's word stands above the model's.
        remarks = [_("The model: %s.") % verdict, *remarks]
        verdict = _("The examiner finds: %s") % decided.get_alteration_display()
        tone = "adverse" if decided.is_adverse else "plain"
    return Box(
        one.name,
        one.fingerprint,
        verdict,
        tone,
        "" if one.is_refused else probability(entry["p_altered"]),
        "" if one.is_refused else wording.estimate(entry),
        screened.map_url(one),
        remarks,
        wording.particulars(entry, screened.card),
        one.results,
    )


def results(user: User, print_set: PrintSet) -> dict[str, Any]:
    screening = print_set.screening
    if screening is None or screening.state != Analysis.State.DONE:
        prints = sorted(print_set.prints.select_related("document"), key=Fingerprint.order)
        return {"answer": None, "prints": [Box(str(one), one) for one in prints]}
    screened = Screened(screening)
    still_open = sum(result.is_open for result in screened.results)
    adverse, in_doubt = bool(screened.altered or screened.flags()), bool(screened.refused)
    if not still_open:  # The page then leads with the examiner's finding, and takes its colour.
        adverse = any(result.is_adverse for result in screened.results)
        in_doubt = any(result.state == PrintResult.State.INCONCLUSIVE for result in screened.results)
    return {
        "answer": screened.answer(),
        "tone": "adverse" if adverse else "inconclusive" if in_doubt else "plain",
        "conclusion": None if still_open else examined.conclusion(screened),
        "caution": screened.card["caution"] if len(screened.altered) < len(screened.answered) else None,
        "still_open": still_open,
        "to_confirm": any(result.is_open and not result.is_refusal for result in screened.results),
        "prints": [_box(screened, one) for one in screened.prints],
        "sheet_results": [result for result in screened.results if result.fingerprint_id is None],
        "places_checked": screened.sheet["checked"],
        "flag_rates": wording.flag_rates(screened.card),
        "card": screened.card,
        "method": wording.method(screened.card),
        "limits": wording.limits(screened.card),
    }


def set_page(user: User, print_set: PrintSet) -> dict[str, Any]:
    shown = results(user, print_set)
    placed = {(box.fingerprint.hand, box.fingerprint.finger): box for box in shown["prints"]}
    undeclared = [box for box in shown["prints"] if not box.fingerprint.hand]
    return shown | {
        "sheet": [placed.get(place) or Box(place_name(*place)) for place in PLACES] + undeclared,
        "may_decide": print_set.permits(user, Right.EXAMINE),
        "active": networks.active(),
    }


def print_page(user: User, fingerprint: Fingerprint) -> dict[str, Any]:
    shown = set_page(user, fingerprint.print_set)
    boxes = shown["prints"]
    at = [box.fingerprint for box in boxes].index(fingerprint)
    return shown | {
        "box": boxes[at],
        "previous": boxes[at - 1] if at else None,
        "next": boxes[at + 1 : at + 2],
    }


def decision_page(user: User, result: PrintResult) -> dict[str, Any]:
    return print_page(user, result.fingerprint) if result.fingerprint else set_page(user, result.print_set)


def active_model(user: User, row: object) -> dict[str, Any]:
    return {"active": networks.active()}


def model_card(user: User, model: PrintModel) -> dict[str, Any]:
    if model.card is None:
        return {}
    return {
        "card": model.card,
        "reliability": wording.reliability(model.card["figures"]),
        "limits": wording.limits(model.card)[1:],
        "figures": wording.figures_table(model.card["figures"]),
        "validations": [
            (validation, wording.figures_table(validation.figures))
            for validation in model.validations.select_related("made_by").order_by("-pk")
        ],
    }


def is_worth_screening(user: User, print_set: PrintSet) -> bool:
    """Whether the active model may be used, and has not answered or begun already."""
    model, screening = networks.active(), print_set.screening
    if model is None or not model.is_cleared:
        return False
    if screening is None or screening.result is None:
        return screening is None or not screening.is_pending
    return bool(screening.result["model"]["sha256"] != model.sha256)
