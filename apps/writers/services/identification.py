"""Starting a search for an unknown writer, and a validation of the reference collection."""

import re
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet, Sum
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.writers.models import Allograph, Sample, Shortlisting, Writer, Writing, code_of
from apps.writers.services import collection
from apps.writers.services.intake import comparable_with
from apps.writers.services.samples import characters_in, exhibits_of
from intaglio import handwriting
from intaglio.errors import BadInput

IDENTIFICATION = "handwriting.identify"
VALIDATION = "handwriting.validate"
MOST_QUESTIONED = 5000


def identify(
    user: User,
    writer: Writer,
    *,
    reason: str,
    among: str = "all",
    codes: str = "",
    written_from: date | None = None,
    written_until: date | None = None,
    characters: str = "all",
    chosen: str = "",
    allograph: Allograph | None = None,
    distinctive_only: bool = False,
    top: int = 10,
    method: str = "default",
) -> Analysis:
    """Rank the known writers: `among` "all" or those of the "case", narrowed by `codes` and by date.

    The whole reference collection is always an input, because the default method learns from it.
    """
    if not reason.strip():
        raise BadInput(_("Give the reason for this search. It goes on record."))
    known = comparable_with(writer.case).exclude(pk=writer.pk)
    if among == "case":
        known = known.filter(case=writer.case_id)
    if codes:
        known = writers_named(codes, known)
    if not known.exists():
        raise BadInput(_("There is no known writer to search. Add one to the case, or enrol some."))
    parameters = {
        "method": method,
        "top": top,
        "characters": _characters(characters, chosen),
        "allograph": allograph.pk if allograph else None,
        "distinctive_only": distinctive_only,
        "writers": list(known.values_list("pk", flat=True)) if codes or among == "case" else None,
        "documents": _written_between(known, written_from, written_until),
        # For the finding; the method does not read these.
        "beyond_the_case": known.exclude(case=writer.case_id).exists(),
        "written": [day and day.isoformat() for day in (written_from, written_until)],
        "allograph_name": allograph.name if allograph else "",
        "disguise_suspected": writer.writings.filter(disguise_suspected=True).exists(),
        "revision": _revision(writer),
    }
    if not 0 < writer.characters().count() <= MOST_QUESTIONED:
        raise BadInput(_("A search takes from 1 to %d of this writer's characters.") % MOST_QUESTIONED)
    inputs: dict[str, Any] = {"questioned": collection.arrays_of(writer.samples.all())}
    own = collection.arrays_of(Sample.objects.filter(writer__in=_known_in_the_case_alone(writer)))
    inputs |= collection.current_inputs() | ({"known.case": own} if len(own["id"]) else {})
    title = _("Known writers ranked for %(code)s") % {"code": writer.code}
    return analyses.start(
        user, IDENTIFICATION, writer, title=title, inputs=inputs, parameters=parameters, reason=reason
    )


def validate(user: User, *, questioned: int = 30) -> Analysis:
    inputs = collection.current_inputs()
    if not inputs:
        raise BadInput(_("The reference collection has no samples yet. Enrol known writers, and cut some."))
    title = _("Validation of the reference collection")
    return analyses.start(
        user, VALIDATION, user.unit, title=title, inputs=inputs, parameters={"questioned": questioned}
    )


def is_stale(analysis: Analysis) -> bool:
    """Only the case's own writers count: the reference collection grows every day, and the page says so."""
    return analysis.subject is None or _revision(analysis.subject) != analysis.parameters["revision"]


def exhibits_searched(analysis: Analysis) -> list[int]:
    """Those of the questioned writer, and of the case's known writers who were ranked."""
    known = Q(writer__case=analysis.case_id, writer__kind=Writer.Kind.KNOWN)
    for field, narrowing in (("writer__in", "writers"), ("page__writing__in", "documents")):
        if ids := analysis.parameters[narrowing]:
            known &= Q(**{field: ids})
    cut = Sample.objects.filter(writer__case=analysis.case_id, cut_at__lte=analysis.requested_at)
    return exhibits_of(cut.filter(Q(writer=analysis.subject_id) | known, kind=Sample.Kind.CHARACTER))


def note_shortlist(analysis: Analysis) -> None:
    """A likelihood ratio must be able to say that its suspect came from a search of the collection."""
    if analysis.parameters["beyond_the_case"]:
        ranks = {one["writer"]: one["rank"] for one in candidates_of(analysis)}
        Shortlisting.objects.bulk_create(
            Shortlisting(
                analysis=analysis, questioned_id=analysis.subject_id, known=known, rank=ranks[known.pk]
            )
            for known in Writer.objects.filter(pk__in=ranks).only("pk")
        )


def candidates_of(analysis: Analysis) -> list[dict[str, Any]]:
    if analysis.method != IDENTIFICATION or analysis.result is None:
        raise BadInput(_("This analysis is no finished search for a writer."))
    candidates: list[dict[str, Any]] = analysis.result["candidates"]
    return candidates


def ids_in(codes: str) -> set[int]:
    """`W-000012, w13 14` names three writers."""
    named = re.findall(r"[^\s,;]+", re.sub(r"(?i)\bW[\s\-–]*(?=\d)", "", codes))
    for code in named or [codes]:
        if not re.fullmatch(r"\d{1,15}", code):
            raise BadInput(_("“%s” is no writer's code. A code looks like W-000012.") % code[:40])
    return set(map(int, named))


def writers_named(codes: str, among: QuerySet[Writer]) -> QuerySet[Writer]:
    """A code that does not exist reads like one that is not enrolled."""
    ids = ids_in(codes)
    named = among.filter(pk__in=ids)
    if missing := ids - set(named.values_list("pk", flat=True)):
        raise BadInput(_("%s is not among the known writers that you can use here.") % code_of(min(missing)))
    return named


def _characters(group: str, chosen: str) -> str | list[str]:
    if not chosen:
        return group
    if both := list(filter(handwriting.CHARACTER_SETS[group], characters_in(chosen))):
        return both
    raise BadInput(_("None of the characters that you typed is of the kind that you chose. Change either."))


def _written_between(known: QuerySet[Writer], first: date | None, last: date | None) -> list[int] | None:
    if not first and not last:
        return None
    writings = Writing.objects.filter(
        writer__in=known, written_on__range=(first or date.min, last or date.max)
    )
    if ids := list(writings.order_by("pk").values_list("pk", flat=True)):
        return ids
    raise BadInput(_("None of these writers has a document dated in that period. Widen it."))


def _known_in_the_case_alone(writer: Writer) -> QuerySet[Writer]:
    return Writer.objects.filter(case=writer.case_id, kind=Writer.Kind.KNOWN, enrolled=False)


def _revision(writer: Writer) -> int:
    concerned = Writer.objects.filter(Q(pk=writer.pk) | Q(kind=Writer.Kind.KNOWN), case=writer.case_id)
    total: int = concerned.aggregate(total=Sum("revision"))["total"]
    return total
