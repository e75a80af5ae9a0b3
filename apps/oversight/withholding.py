"""What a disclosure covers, what of it a supervisor may withhold, and what has to go with that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.findings import kind_of
from apps.analyses.models import Analysis
from apps.cases.models import AccessRequest, CaseContent
from apps.documents.models import Document
from apps.oversight.models import Disclosure
from apps.portal.parts import Resource, parts
from apps.reports import redacting
from apps.reports.models import Report, ReportSection


@dataclass(frozen=True)
class Item:
    """Something that can be withheld. Its key is a model's label, alone or with `:<id>` or `#<first field>`."""

    key: str
    public: str
    """How the manifest names it, which must not give away what is withheld."""
    private: str = ""


def items(disclosure: Disclosure) -> Iterator[Item]:
    for resource, rows in records_of(disclosure):
        if count := rows.count():
            meta = resource.model._meta
            yield Item(meta.label_lower, f"{capfirst(meta.verbose_name_plural)} ({count})")
            for group, fields in resource.withholdable.items():
                yield Item(
                    f"{meta.label_lower}#{fields[0]}", f"{capfirst(meta.verbose_name_plural)}: {group}"
                )
    for document in documents_of(disclosure):
        yield Item(key_of(document), _name_of(document), document.name)
    for analysis in analyses_of(disclosure).defer("result"):
        yield Item(key_of(analysis), _("Analysis %(id)d") % {"id": analysis.pk}, analysis.title)


@dataclass(frozen=True)
class Pixels:
    """Every other place in which a withheld file can be seen."""

    twins: list[Document]
    """The same bytes under another name or exhibit."""
    analyses: list[Analysis]
    """Their frozen inputs hold its pixels."""
    reports: dict[Report, set[str]]
    """Each with the hashes of the pictures that show it."""

    def left_out(self) -> Iterator[tuple[str, str]]:
        """Each as the manifest names it, with the reason."""
        for document in self.twins:
            yield _name_of(document), _("It is the same as a withheld file.")
        for analysis in self.analyses:
            name = _("The frozen inputs of analysis %(id)d") % {"id": analysis.pk}
            yield name, _("They may hold pixels of a withheld file, so the result cannot be computed again.")
        for report in self.reports:
            name = _("Report %(number)s as released") % {"number": report.number}
            yield name, _("It shows a withheld file. A copy without those pictures takes its place.")


def pixels_of(disclosure: Disclosure) -> Pixels:
    documents, ticked = list(documents_of(disclosure)), set(disclosure.withheld)
    hashes = {document.file_id for document in documents if key_of(document) in ticked}
    if not hashes:
        return Pixels([], [], {})

    def holds_pixels(analysis: Analysis) -> bool:
        pixels_from = kind_of(analysis.method).pixels_from
        return pixels_from is None or not hashes.isdisjoint(pixels_from(analysis))

    analyses = disclosure.case.analyses.defer("result").order_by("pk")
    pictures = {one: redacting.pictures_showing(one, hashes) for one in versions_of(disclosure.report)}
    return Pixels(
        [one for one in documents if one.file_id in hashes and key_of(one) not in ticked],
        [one for one in analyses if key_of(one) not in ticked and holds_pixels(one)],
        {report: shown for report, shown in pictures.items() if shown},
    )


def contents(user: User, disclosure: Disclosure) -> dict[str, Any]:
    return {
        "items": [(item, item.key in disclosure.withheld) for item in items(disclosure)],
        "left_out": list(pixels_of(disclosure).left_out()),
    }


def key_of(row: Document | Analysis) -> str:
    return f"{row._meta.label_lower}:{row.pk}"


def versions_of(report: Report) -> list[Report]:
    return [report, *(versions_of(report.replaces) if report.replaces else [])]


def records_of(disclosure: Disclosure) -> Iterator[tuple[Resource, QuerySet[Any]]]:
    """The case's rows as the API gives them. Reports, files and analyses have places of their own.

    A request for access gives its reason, which tells of another case. The trail shows who asked.
    """
    for resource in parts(Resource):
        model = resource.model
        apart = model in (Document, Analysis, AccessRequest) or model._meta.app_label in (
            "reports",
            "oversight",
        )
        if issubclass(model, CaseContent) and not apart:
            rows = model.objects.filter(**{model.case_path: disclosure.case_id}).order_by("pk")
            yield resource, resource.rows(rows).defer(None)


def documents_of(disclosure: Disclosure) -> QuerySet[Document]:
    return (
        Document.objects.filter(exhibit__case=disclosure.case_id)
        .select_related("exhibit", "file")
        .order_by("pk")
    )


def analyses_of(disclosure: Disclosure) -> QuerySet[Analysis]:
    """All that were run for the case, chosen or not, and the force-wide ones on which the report rests."""
    reported = ReportSection.objects.filter(report__in=versions_of(disclosure.report)).values("analysis")
    return Analysis.objects.filter(Q(case=disclosure.case_id) | Q(case=None, pk__in=reported)).order_by("pk")


def _name_of(document: Document) -> str:
    return _("File %(id)d of exhibit %(number)s") % {"id": document.pk, "number": document.exhibit.number}
