"""Finding samples in a case, and what a writer's page and the reference collection's page show."""

from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.audit.trail import record
from apps.cases.models import Case
from apps.gate import LABORATORY, Right, require
from apps.writers.models import COUNTED, Allograph, Page, Sample, Writer, Writing
from apps.writers.services.identification import VALIDATION, writers_named
from apps.writers.services.intake import comparable_with
from apps.writers.services.samples import characters_in
from intaglio.errors import BadInput

A_PAGE = 200
A_SHEET = 1000
WRITERS_A_PAGE = 50
PAGES_SHOWN = 24


def find_samples(user: User, case: Case, *, page: int, **asked: Any) -> dict[str, Any]:
    found = list(_matching(user, case, **asked)[(page - 1) * A_PAGE : page * A_PAGE + 1])
    return {
        "samples": found[:A_PAGE],
        "previous_page": page - 1,
        "next_page": page + 1 if len(found) > A_PAGE else 0,
        "may_relabel": case.permits(user, Right.EXAMINE),
        "allographs": Allograph.restrict(user).filter(in_use=True).order_by("name"),
    }


def sheet(user: User, case: Case, **asked: Any) -> dict[str, Any]:
    found = list(_matching(user, case, **asked)[: A_SHEET + 1])
    if len(found) > A_SHEET:
        raise BadInput(
            _("A sheet takes up to %d samples. Narrow the search to a writer or a document.") % A_SHEET
        )
    return {"samples": found}


def _matching(
    user: User,
    case: Case,
    *,
    writer: Writer | None,
    document: Writing | None,
    characters: str,
    allograph: Allograph | None,
    kind: str,
    distinctive: bool,
    removed: bool,
) -> QuerySet[Sample]:
    require(user, LABORATORY)
    asked = {"writer": writer, "page__writing": document, "allograph": allograph, "kind": kind}
    asked |= {"distinctive": distinctive}  # type: ignore[dict-item]
    samples = Sample.restrict(user).filter(writer__case=case, removed=removed)
    samples = samples.filter(**{name: value for name, value in asked.items() if value})
    if characters:
        samples = samples.filter(character__in=[characters, *characters_in(characters)])
    related = samples.select_related("writer", "page__writing__exhibit", "allograph").defer("features")
    return related.order_by("writer", "character", "pk")


def alphabet(user: User, writer: Writer) -> dict[str, Any]:
    """One sample of each character, with how many there are."""
    counts = writer.characters().values("character").annotate(count=Count("pk"), example=Min("pk"))
    ordered = sorted(counts, key=lambda row: (row["character"].casefold(), row["character"]))
    return {"alphabet": ordered, "total": sum(row["count"] for row in ordered)}


def pages_of(user: User, row: Writer | Writing) -> dict[str, Any]:
    pages = Page.objects.filter(Q(writing__writer=row) if isinstance(row, Writer) else Q(writing=row))
    counted = pages.select_related("writing").annotate(
        count=Count("samples", filter=Q(samples__removed=False))
    )
    ordered = counted.order_by("writing", "number")
    return {"pages": ordered[:PAGES_SHOWN] if isinstance(row, Writer) else ordered}


def known_writing(user: User, row: Case | Writer) -> dict[str, Any]:
    """For a form that compares: the case to add a known writer to, if no hand is there to compare with."""
    case = row if isinstance(row, Case) else row.case
    has_samples = Exists(Sample.objects.filter(writer=OuterRef("pk"), removed=False))
    return {"add_known_to": None if comparable_with(case).filter(has_samples).exists() else case.pk}


def reference_collection(user: User, *, reason: str, codes: str, page: int) -> dict[str, Any]:
    """Its size is for any examiner to see. Who is in it, by code, only for a reason that goes on record."""
    enrolled = Writer.objects.filter(enrolled=True)
    validations = Analysis.restrict(user).filter(case=None, method=VALIDATION).defer("result")
    shown = {"enrolled": enrolled.count(), "validations": validations.order_by("-pk")[:5]}
    if not reason:
        return shown
    chosen = writers_named(codes, enrolled) if codes else enrolled
    first = (page - 1) * WRITERS_A_PAGE
    found = list(chosen.select_related("case__owner").order_by("pk")[first : first + WRITERS_A_PAGE + 1])
    record(user, "searched", Writer, part="reference collection", reason=reason, codes=codes, page=page)
    samples = Sample.objects.filter(COUNTED, writer__in=found).values_list("writer").annotate(Count("pk"))
    counts, own = dict(samples), set(Writer.restrict(user).filter(pk__in=[one.pk for one in found]))
    return shown | {
        "writers": [
            {
                "code": writer.code,
                "case_number": writer.case.number,
                "owner": writer.case.owner.name,
                "characters": counts.get(writer.pk, 0),
                "writer": writer if writer in own else None,
            }
            for writer in found[:WRITERS_A_PAGE]
        ],
        "previous_page": page - 1,
        "next_page": page + 1 if len(found) > WRITERS_A_PAGE else 0,
    }
