"""Writing a disclosure's bundle."""

from collections.abc import Callable
from contextlib import closing
from importlib.metadata import version
from typing import IO, Any

from django.conf import settings
from django.db.models import OuterRef, Q, Subquery

from apps.accounts.models import User
from apps.analyses.findings import kind_of
from apps.audit.models import Entry
from apps.cases.models import AccessRequest
from apps.documents import files
from apps.documents.models import StoredFile
from apps.oversight.models import Disclosure
from apps.oversight.withholding import (
    analyses_of,
    documents_of,
    items,
    key_of,
    pixels_of,
    records_of,
    versions_of,
)
from apps.portal.api import serialize, serializer_of
from apps.reports import redacting
from intaglio import chain
from intaglio.disclosure.bundle import TERMS, TRAIL, BundleWriter, analysis_path, safe_name, snapshot_path


def write_bundle(disclosure: Disclosure, stream: IO[bytes], go_on: Callable[[], None]) -> None:
    """`go_on` is called between files, and raises to stop the work."""
    with closing(BundleWriter(stream)) as bundle:
        _fill(bundle, disclosure, go_on)


def _fill(bundle: BundleWriter, disclosure: Disclosure, go_on: Callable[[], None]) -> None:
    pixels = pixels_of(disclosure)
    withheld = {*disclosure.withheld, *map(key_of, pixels.twins)}
    bundle.add_json("records/case.json", serialize(disclosure.case))
    for report in versions_of(disclosure.report):
        assert report.pdf is not None
        if pictures := pixels.reports.get(report):
            bundle.add(f"reports/{report.number}-copy.pdf", [redacting.copy_without(report, pictures)])
        else:
            _add_file(bundle, f"reports/{report.number}.pdf", report.pdf)
    for resource, rows in records_of(disclosure):
        label = resource.model._meta.label_lower
        if label not in withheld and rows:
            groups = resource.withholdable.values()
            hidden = {name for fields in groups if f"{label}#{fields[0]}" in withheld for name in fields}
            whole = serializer_of(resource, detail=True)(rows, many=True).data
            shown = [{name: value for name, value in row.items() if name not in hidden} for row in whole]
            bundle.add_json(f"records/{resource.slug}.json", shown)

    documents = [document for document in documents_of(disclosure) if key_of(document) not in withheld]
    bundle.add_json("records/files.json", [serialize(document) for document in documents])
    for document in documents:
        go_on()
        path = f"originals/exhibit-{document.exhibit.position}/{document.pk}-{safe_name(document.name)}"
        _add_file(bundle, path, document.file)

    terms: dict[str, str] = {}
    for analysis in analyses_of(disclosure).iterator(1):
        go_on()
        if key_of(analysis) in withheld:
            continue
        bundle.add_json(analysis_path(analysis.pk), serialize(analysis))
        if analysis not in pixels.analyses:
            for frozen in analysis.inputs.filter(file__erased_at=None).select_related("file"):
                _add_file(bundle, snapshot_path(frozen.file_id), frozen.file)
                if (terms_of := kind_of(analysis.method).terms) and (text := terms_of(frozen.file_id)):
                    terms[snapshot_path(frozen.file_id)] = text
    if terms:
        bundle.add(TERMS, [f"{path}\n{text}\n\n".encode() for path, text in terms.items()])

    bundle.add_json("records/staff.json", _staff(disclosure))
    bundle.add_json(TRAIL, _trail(disclosure, withheld))
    ticked = [
        (item.public, disclosure.withheld_because)
        for item in items(disclosure)
        if item.key in disclosure.withheld
    ]
    sections = disclosure.report.sections
    bundle.finish(
        release=version("intaglio"),
        made_up=settings.DEMONSTRATION,
        case=disclosure.case.number,
        report=disclosure.report.number,
        recipient=disclosure.recipient,
        approved_by=str(disclosure.decided_by),
        approved_at=disclosure.decided_at,
        reported_analyses=sorted({*sections.exclude(analysis=None).values_list("analysis", flat=True)}),
        findings_without_analysis=[one.title for one in sections.filter(analysis=None)],
        withheld=[{"item": item, "reason": reason} for item, reason in [*ticked, *pixels.left_out()]],
    )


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
