"""What a disclosure bundle holds, and what of it a supervisor may withhold."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import IO, Any

from django.conf import settings
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.findings import kind_of
from apps.analyses.models import Analysis
from apps.audit.models import Entry
from apps.cases.models import AccessRequest, CaseContent
from apps.documents import files
from apps.documents.models import Document, StoredFile
from apps.oversight.models import Disclosure
from apps.portal.api import serialize, serializer_of
from apps.portal.parts import Resource, parts
from apps.reports.models import Report, ReportSection
from intaglio import chain
from intaglio.disclosure.bundle import ANALYSES, TERMS, TRAIL, BundleWriter, safe_name, snapshot_path


@dataclass(frozen=True)
class Item:
    """Something that can be withheld. Its key is a model's label, alone or with `:<id>` or `#<first field>`."""

    key: str
    public: str
    """How the manifest names it, which must not give away what is withheld."""
    private: str = ""


def items(disclosure: Disclosure) -> Iterator[Item]:
    for resource, rows in _records(disclosure):
        if count := rows.count():
            meta = resource.model._meta
            yield Item(meta.label_lower, f"{capfirst(meta.verbose_name_plural)} ({count})")
            for group, fields in resource.withholdable.items():
                yield Item(
                    f"{meta.label_lower}#{fields[0]}", f"{capfirst(meta.verbose_name_plural)}: {group}"
                )
    for document in _documents(disclosure):
        name = _("File %(id)d of exhibit %(number)s") % {"id": document.pk, "number": document.exhibit.number}
        yield Item(_key(document), name, document.name)
    for analysis in _analyses(disclosure).defer("result"):
        yield Item(_key(analysis), _("Analysis %(id)d") % {"id": analysis.pk}, analysis.title)


def write_bundle(disclosure: Disclosure, stream: IO[bytes]) -> None:
    bundle, withheld = BundleWriter(stream), set(disclosure.withheld)
    bundle.add_json("records/case.json", serialize(disclosure.case))
    for report in _versions(disclosure.report):
        assert report.pdf is not None
        _add_file(bundle, f"reports/{report.number}.pdf", report.pdf)
    for resource, rows in _records(disclosure):
        label = resource.model._meta.label_lower
        if label not in withheld and rows:
            groups = resource.withholdable.values()
            hidden = {name for fields in groups if f"{label}#{fields[0]}" in withheld for name in fields}
            whole = serializer_of(resource, detail=True)(rows, many=True).data
            shown = [{name: value for name, value in row.items() if name not in hidden} for row in whole]
            bundle.add_json(f"records/{resource.slug}.json", shown)

    documents = [document for document in _documents(disclosure) if _key(document) not in withheld]
    bundle.add_json("records/files.json", [serialize(document) for document in documents])
    for document in documents:
        path = f"originals/exhibit-{document.exhibit.position}/{document.pk}-{safe_name(document.name)}"
        _add_file(bundle, path, document.file)

    terms: dict[str, str] = {}
    for analysis in _analyses(disclosure).iterator(1):
        if _key(analysis) not in withheld:
            bundle.add_json(f"{ANALYSES}{analysis.pk:08d}.json", serialize(analysis))
            for frozen in analysis.inputs.filter(file__erased_at=None).select_related("file"):
                _add_file(bundle, snapshot_path(frozen.file_id), frozen.file)
                if (terms_of := kind_of(analysis.method).terms) and (text := terms_of(frozen.file_id)):
                    terms[snapshot_path(frozen.file_id)] = text
    if terms:
        bundle.add(TERMS, [f"{path}\n{text}\n\n".encode() for path, text in terms.items()])

    bundle.add_json("records/staff.json", _staff(disclosure))
    bundle.add_json(TRAIL, _trail(disclosure, withheld))
    reason = disclosure.withheld_because
    bundle.finish(
        release=version("intaglio"),
        made_up=settings.DEMONSTRATION,
        case=disclosure.case.number,
        report=disclosure.report.number,
        recipient=disclosure.recipient,
        approved_by=str(disclosure.decided_by),
        approved_at=disclosure.decided_at,
        findings_without_analysis=[one.title for one in disclosure.report.sections.filter(analysis=None)],
        withheld=[
            {"item": item.public, "reason": reason} for item in items(disclosure) if item.key in withheld
        ],
    )


def _key(row: Document | Analysis) -> str:
    return f"{row._meta.label_lower}:{row.pk}"


def _versions(report: Report) -> list[Report]:
    return [report, *(_versions(report.replaces) if report.replaces else [])]


def _records(disclosure: Disclosure) -> Iterator[tuple[Resource, QuerySet[Any]]]:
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


def _documents(disclosure: Disclosure) -> QuerySet[Document]:
    return (
        Document.objects.filter(exhibit__case=disclosure.case_id)
        .select_related("exhibit", "file")
        .order_by("pk")
    )


def _analyses(disclosure: Disclosure) -> QuerySet[Analysis]:
    """All that were run for the case, chosen or not, and the force-wide ones on which the report rests."""
    reported = ReportSection.objects.filter(report__in=_versions(disclosure.report)).values("analysis")
    return Analysis.objects.filter(Q(case=disclosure.case_id) | Q(case=None, pk__in=reported)).order_by("pk")


def _add_file(bundle: BundleWriter, path: str, file: StoredFile) -> None:
    if path in bundle:
        return
    try:
        with files.open_file(file) as stream:
            whole = bundle.add(path, stream.chunks()) == file.sha256
    except FileNotFoundError:
        whole = False
    if not whole:
        raise files.damaged(file)


def _staff(disclosure: Disclosure) -> list[dict[str, Any]]:
    """The names behind the ids in the records."""
    actors = Entry.objects.filter(case_id=disclosure.case_id).values("actor")
    staff = User.objects.filter(Q(pk__in=actors) | Q(pk__in=disclosure.case.memberships.values("user")))
    return [
        {"id": one.pk, "name": one.name, "unit": one.unit.name}
        for one in staff.select_related("unit").order_by("pk")
    ]


def _trail(disclosure: Disclosure, withheld: set[str]) -> dict[str, Any]:
    previous = Entry.objects.filter(pk=OuterRef("pk") - 1).values("hash")
    entries = Entry.objects.filter(case_id=disclosure.case_id).annotate(previous_hash=Subquery(previous))
    listed, withheld = [], {key.partition("#")[0] for key in withheld} | {AccessRequest._meta.label_lower}
    for entry in entries.select_related("details", "actor").order_by("pk"):
        details = getattr(entry, "details", None)
        # Old values may quote what is withheld, and other disclosures are not this recipient's affair.
        hidden = withheld & {entry.subject_type, f"{entry.subject_type}:{entry.subject_id}"} or (
            entry.subject_type == Disclosure._meta.label_lower and entry.subject_id != disclosure.pk
        )
        listed.append(
            {
                "actor": entry.who,
                "fields": entry.chained_fields(),
                "details": {"salt": details.salt, "text": details.text} if details and not hidden else None,
                "previous_hash": entry.previous_hash or chain.GENESIS,
                "hash": entry.hash,
            }
        )
    return {"field_names": Entry.CHAINED, "entries": listed}
