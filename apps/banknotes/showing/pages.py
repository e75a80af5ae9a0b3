"""What the pages of sets, scans and verdicts show besides their fields."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.http import Http404
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import showing
from apps.analyses.findings import Finding
from apps.analyses.models import Analysis
from apps.banknotes.findings import comparison
from apps.banknotes.findings.verdicts import explain, verdict_in_words
from apps.banknotes.forms import IN_USE
from apps.banknotes.models import Banknote, BanknoteScan, BanknoteSet, BanknoteVerdict
from apps.banknotes.services import scans
from apps.documents import files
from apps.portal.parts import Download
from intaglio import banknotes
from intaglio.errors import BadInput


def set_page(user: User, reference: BanknoteSet) -> dict[str, Any]:
    fitted, recipe = reference.comparison, reference.recipe
    measuring = Analysis.of(reference).filter(method=scans.MEASURE).first()
    computed = [analysis for analysis in (measuring, fitted, reference.exploration) if analysis]
    return {
        "answer": comparison.present(fitted) if fitted and fitted.result else None,
        "pending": next((analysis for analysis in computed if analysis.is_pending), None),
        "unmarked": scans.unmarked(reference).first(),
        "later": reference.versions().filter(version__gt=reference.version).order_by("version").last(),
        "recipe": recipe and {"dpi": recipe.dpi, "width": recipe.size_mm[0], "height": recipe.size_mm[1]},
    }


def scan_picture(user: User, scan: BanknoteScan) -> dict[str, Any]:
    return {
        "picture": reverse("api:banknotescan-preview", args=[scan.pk]),
        "width": scan.width,
        "height": scan.height,
        "measurements": list(zip(banknotes.FEATURES, scan.values, strict=True)) if scan.values else [],
    }


def marking_a_note(user: User, note: Banknote) -> dict[str, Any]:
    """With each set's first scan, which shows the part to mark."""
    if note.scan is None:
        return {}
    examples = []
    for reference in IN_USE.filter(currency=note.currency):
        if recipe := reference.recipe:
            scan = scans.example_scan(reference)
            region = scan.region if scan else asdict(banknotes.Region(0, 0, recipe.width, recipe.height))
            examples.append({"set": reference.pk, "scan": scan, "region": region})
    picture = reverse("api:document-preview", args=[note.scan_id])
    return {"picture": picture, "width": note.scan.width, "height": note.scan.height, "examples": examples}


def bundle_links(user: User, analysis: Analysis) -> dict[str, Any]:
    assert analysis.result is not None
    return {"is_bundle": len(analysis.result["classified"]) > 1 and not analysis.repeats_id}


def verdict_page(user: User, verdict: BanknoteVerdict) -> Mapping[str, Any]:
    if verdict.explanation is None:
        return {}
    finding = showing.as_data(
        _reasons(verdict), lambda name: reverse("api:banknoteverdict-picture", args=[verdict.pk, name])
    )
    return {"finding": finding, "is_explained": "place" in verdict.explanation}


def verdict_picture(user: User, verdict: BanknoteVerdict, *, name: str) -> Download:
    found = _reasons(verdict).pictures().get(name)
    if found is None:
        raise Http404
    source = showing.pictures_source(verdict.analysis)
    return Download(files.derived(source, f"verdict-{verdict.pk}-{name}", found.draw), found.media_type)


def _reasons(verdict: BanknoteVerdict) -> Finding:
    if verdict.explanation is None:
        raise BadInput(_("This note has not been judged yet."))
    reference_map = Analysis.objects.values_list("result__map", flat=True).get(pk=verdict.analysis_id)
    return Finding(
        conclusion=verdict_in_words(verdict.note.short_name, verdict.explanation),
        blocks=list(explain(verdict.reference, verdict.explanation, verdict.note.serial, reference_map)),
        method=_("The analysis that gave this verdict states its method, error rates and limits."),
        inconclusive=verdict.state == BanknoteVerdict.State.INCONCLUSIVE,
        adverse=verdict.state == BanknoteVerdict.State.FORGED,
    )
