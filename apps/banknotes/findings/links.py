"""Links to other cases, which are named by number alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from django.db.models import Count
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.analyses.findings import Block, Finding, Offer, Table, Text
from apps.analyses.models import Analysis
from apps.banknotes.findings.wording import UNDEFINED, number
from apps.banknotes.models import Banknote
from apps.banknotes.services import links
from apps.cases.models import Case
from apps.gate import case_number

LISTED = 100
NAMED = 12


def present_clusters(analysis: Analysis) -> Finding:
    assert analysis.result is not None
    assert analysis.case is not None
    own = analysis.case.number
    clusters = [cluster for cluster in analysis.result["clusters"] if own in cluster["seizures"]]
    others = sorted({seizure for cluster in clusters for seizure in cluster["seizures"]} - {own})
    blocks: list[Block] = []
    conclusion = _("The forged notes of this case do not cluster with those of any other case.")
    if clusters:
        conclusion = _("Forged notes of this case measure like forged notes of %s.") % _some(others)
        rows = [
            [
                _some(cluster["ids"]),
                _some(
                    [
                        f"{case} ({n})"
                        for case, n in zip(cluster["seizures"], cluster["counts"], strict=True)
                        if case != own
                    ]
                ),
                "; ".join(
                    f"{name} {number(mean, 4)}"
                    for name, mean in zip(analysis.result["features"][:6], cluster["centre"], strict=False)
                ),
            ]
            for cluster in clusters[:LISTED]
        ]
        columns = [_("Notes of this case (exhibit/note)"), _("Other cases (notes)"), _("Mean measurements")]
        blocks.append(Table(columns, rows, _("Clusters of like forgeries")))
    return Finding(
        conclusion=conclusion,
        blocks=blocks,
        method=_(
            "Notes judged forged are clustered by average linkage, in the Mahalanobis distance of the "
            "genuine reference notes. Clusters join while their notes lie no further apart, on average, than "
            "95% of genuine pairs do."
        ),
        limits=[
            _(
                "A cluster is a lead, not proof of one source: two forgers with the "
                "same kind of printer may share one."
            ),
            _("The clustering has been tested on made-up notes only, so its error rate is not known."),
        ],
    )


def serial_offers(case: Case) -> Iterator[Offer]:
    notes = links.notes_of(case).exclude(serial="")
    recorders = frozenset(notes.values_list("added_by", flat=True).distinct())
    if recorders:
        yield Offer(
            key=f"banknote-serials-{case.pk}",
            title=_("Serial numbers of the banknotes"),
            url=reverse("case-banknote-links", args=[case.pk]),
            build=partial(_serials, case),
            contributors=recorders,
            exhibits=notes.values_list("exhibit", flat=True).distinct,
        )


def _serials(case: Case) -> Finding:
    notes = links.notes_of(case).exclude(serial="")
    elsewhere = defaultdict(list)
    repeats = links.with_same_serial(notes).exclude(exhibit__case=case)
    for match, other in repeats.values_list("match", links.CASE).distinct().order_by(links.CASE):
        elsewhere[match].append(case_number(other))
    serials = list(notes.values("currency", "serial", "serial_check", "match").annotate(notes=Count("pk")))
    invalid = sum(one["serial_check"] == Banknote.Check.INVALID for one in serials)
    repeated = sum(one["notes"] > 1 and bool(one["match"]) for one in serials)
    serials.sort(
        key=lambda one: (
            one["match"] not in elsewhere,
            -one["notes"],
            one["serial_check"] != Banknote.Check.INVALID,
            one["currency"],
            one["serial"],
        )
    )
    conclusion = _("No serial number of this case is recorded in another case.")
    if others := sorted({other for cases in elsewhere.values() for other in cases}):
        conclusion = ngettext(
            "One serial number of this case is also on notes of %(cases)s.",
            "%(count)d serial numbers of this case are also on notes of %(cases)s.",
            len(elsewhere),
        ) % {"cases": _some(others), "count": len(elsewhere)}
    if repeated:
        conclusion += " " + ngettext(
            "One number is on several notes of this case.",
            "%(count)d numbers are each on several notes of this case.",
            repeated,
        ) % {"count": repeated}
    if invalid:
        wording = ngettext("One number is not valid.", "%(count)d numbers are not valid.", invalid)
        conclusion += " " + wording % {"count": invalid}
    rows = [
        [
            f"{one['currency']} {one['serial']}",
            str(one["notes"]),
            str(Banknote.Check(one["serial_check"]).label),
            _some(elsewhere.get(one["match"], [])) or UNDEFINED,
        ]
        for one in serials[:LISTED]
    ]
    blocks: list[Block] = [Table([_("Serial number"), _("Notes"), _("Check"), _("Other cases")], rows)]
    if len(serials) > LISTED:
        blocks.append(Text(_("These are the first %d, with the linked and repeated numbers first.") % LISTED))
    return Finding(
        conclusion=conclusion,
        blocks=blocks,
        method=_(
            "Serial numbers of one currency are matched exactly, ignoring case, spaces and punctuation. A "
            "partly read number is not matched. Euro numbers are checked by their check digit."
        ),
        limits=[
            _("Forgers copy valid numbers, so a right check digit does not show that a note is genuine."),
            _(
                "A repeat may also be one note seized twice, or a number that the issuer uses in several "
                "denominations or series."
            ),
        ],
    )


def _some(names: Sequence[str]) -> str:
    named = ", ".join(names[:NAMED])
    return (
        named
        if len(names) <= NAMED
        else _("%(names)s and %(count)d more") % {"names": named, "count": len(names) - NAMED}
    )
