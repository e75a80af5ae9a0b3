"""Signature tables in and out. An import is previewed first, and is then all or nothing."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any
from uuid import uuid4

import numpy as np
from django.core.files import File
from django.utils.text import slugify
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import amend, audited, record
from apps.documents import files
from apps.documents.services import TABLE_TYPES, store_table
from apps.forgers.models import Check, DocumentModel, SignatureImport, Verdict, code_of
from apps.forgers.services import analysing, document_models, exchange
from apps.forgers.services.forgeries import add_signatures, cells_of, forgeries_of, lock, marks_from
from apps.portal import waits
from apps.portal.parts import Download, Outcome
from apps.portal.search import fold
from intaglio import lattice, tables
from intaglio.errors import BadInput

MOST_DOCUMENTS = 250_000
SHOWN_ROWS, SHOWN_CHECKS = 8, 40
LONGEST_ID, LONGEST_NAME = 200, 120


def upload(user: User, *, file: File[Any], document_model: DocumentModel | None = None) -> SignatureImport:
    name = PurePath(file.name or "").name[-255:]
    if file.size > tables.MAX_BYTES:
        raise BadInput(_("%(name)s is too large to import. Split it into several files.") % {"name": name})
    waiting = SignatureImport(name=name, document_model=document_model, sent_by=user)
    waiting.preview = _preview(waiting, b"".join(file.chunks()))
    with audited():
        waiting.file = store_table(file)
        waiting.save()
        record(user, "added", waiting)
    return waiting


def explain(user: User, waiting: SignatureImport, *, mark: str, blank: str, number_repeats: bool) -> None:
    """Answer what the file alone cannot tell."""
    _require_waiting(waiting)
    options = {"mark": mark or None, "blank": blank or None, "number_repeats": number_repeats}
    waiting.options = options
    amend(user, waiting, options=options, preview=_preview(waiting, files.read(waiting.file)))


def confirm(user: User, waiting: SignatureImport, **new_model: Any) -> Outcome:
    waits.report(0)
    content = files.read(waiting.file)
    read = exchange.read(content, waiting.name) if _is_exchange(waiting) else _read(waiting, content)
    with audited():
        waiting.refresh_from_db(from_queryset=SignatureImport.objects.select_for_update())
        _require_waiting(waiting)
        if isinstance(read, exchange.Exchange):
            model, added = exchange.load(user, read)
        else:
            model = waiting.document_model or document_models.define(user, **new_model)
            added = add_table(user, model, read)
        amend(user, waiting, state=SignatureImport.State.DONE, document_model=model)
    if not added:
        return Outcome(model, [_("The file held no new signature, so none was added.")], {"added": 0})
    started = analysing.analyse(user, model, unasked=True) if len(forgeries_of(model)) else Outcome(model)
    return replace(started, data={"added": added})


@audited()
def add_table(user: User, model: DocumentModel, table: lattice.SignatureTable) -> int:
    """Add the checks and documents that the model does not have yet."""
    lock(model)
    known = _matching(model, table.checks)
    new_rows = _new_rows(model, table, known)
    if names := [name for name in table.checks if name not in known]:
        added = document_models.add_checks(user, model, [{"name": name} for name in names])
        known |= {check.name: check for check in added}
    marks = marks_from(table.cells[new_rows], [known[name].column for name in table.checks])
    labelled = zip((table.documents[row] for row in new_rows), marks, strict=True)
    add_signatures(
        model, [(uuid4(), label, one, Verdict.COUNTERFEIT.value, None, "") for label, one in labelled]
    )
    record(user, "imported", model, documents=len(new_rows))
    return len(new_rows)


def export(user: User, model: DocumentModel, *, form: Any) -> Download:
    if form == "exchange":
        return exchange.export(user, model)
    forgeries = forgeries_of(model)
    if not len(forgeries) or not forgeries.checks:
        raise BadInput(_("There is no signature to export yet."))
    labels = dict(model.signatures.exclude(label="").values_list("pk", "label"))
    order = np.argsort(forgeries.register.keys)
    table = lattice.SignatureTable(
        tuple(code_of(key, labels.get(key, "")) for key in forgeries.register.keys[order].tolist()),
        tuple(forgeries.check_names),
        forgeries.register.cells[order],
    )
    return Download(
        lattice.write_signatures(table, form), TABLE_TYPES[f".{form}"], f"{slugify(model.name)}.{form}"
    )


def _is_exchange(waiting: SignatureImport) -> bool:
    return waiting.name.lower().endswith(".json")


def _read(waiting: SignatureImport, content: bytes) -> lattice.SignatureTable:
    table = lattice.read_signatures(content, waiting.name, **waiting.options)
    if len(table.documents) > MOST_DOCUMENTS:
        message = _("%(name)s has more than %(count)d documents. Split it into several files.")
        raise BadInput(message % {"name": waiting.name, "count": MOST_DOCUMENTS})
    for names, longest in ((table.documents, LONGEST_ID), (table.checks, LONGEST_NAME)):
        if bad := next((name for name in names if len(name) > longest or "\0" in name), None):
            message = _(
                "%(name)s: “%(text)s…” must be plain text of at most %(count)d characters. Shorten it."
            )
            raise BadInput(
                message % {"name": waiting.name, "text": bad[:40].replace("\0", " "), "count": longest}
            )
    return table


@waits.one_step()
def _preview(waiting: SignatureImport, content: bytes) -> dict[str, Any]:
    if _is_exchange(waiting):
        shared = exchange.read(content, waiting.name)
        known = DocumentModel.objects.filter(uuid=shared.model["uuid"]).first()
        if waiting.document_model not in (None, known):
            raise BadInput(
                _("That exchange file is of another document model. Import it without choosing one.")
            )
        waiting.document_model = known
        offered, names = (
            [one for one in shared.signatures if one.marks],
            [one["name"] for one in shared.checks],
        )
        ours = set(known.checks.values_list("uuid", flat=True)) if known else set()
        cells = cells_of([one.marks for one in offered], range(len(names)))
        table = lattice.SignatureTable(tuple(one.origin for one in offered), tuple(names), cells)
        new_checks = [one["name"] for one in shared.checks if one["uuid"] not in ours]
        named = {"exchange": DocumentModel(**shared.model).name, "edition": shared.edition}
        return _describe(table, len(exchange.unknown(shared)), new_checks) | named
    try:
        table = _read(waiting, content)
    except (lattice.AmbiguousMarks, lattice.RepeatedIds) as doubt:
        return {"question": str(doubt)}
    model = waiting.document_model
    matched = _matching(model, table.checks) if model else {}
    new = len(_new_rows(model, table, matched)) if model else len(table.documents)
    return _describe(table, new, [name for name in table.checks if name not in matched])


def _describe(table: lattice.SignatureTable, new: int, new_checks: list[str]) -> dict[str, Any]:
    first = table.cells[:SHOWN_ROWS, :SHOWN_CHECKS]
    return {
        "documents": len(table.documents),
        "new_documents": new,
        "check_count": len(table.checks),
        "checks": list(table.checks[:SHOWN_CHECKS]),
        "new_checks": new_checks,
        "unexamined": int((table.cells == lattice.UNEXAMINED).sum()),
        "rows": [
            {"id": name, "marks": list(marks)}
            for name, marks in zip(table.documents, marks_from(first, range(first.shape[1])), strict=False)
        ],
    }


def _matching(model: DocumentModel, names: tuple[str, ...]) -> dict[str, Check]:
    """The model's check for each column that has one. Case and accents count only where they must."""
    exact = {check.name: check for check in model.checks.all()}
    loose = {fold(name): check for name, check in exact.items() if name not in names}
    found = {name: exact.get(name) or loose.pop(fold(name), None) for name in names}
    return {name: check for name, check in found.items() if check}


def _new_rows(model: DocumentModel, table: lattice.SignatureTable, known: dict[str, Check]) -> list[int]:
    stored = model.signatures.values_list("pk", "label", "marks")
    on_record = {code_of(pk, label): marks for pk, label, marks in stored}
    rows = [row for row, name in enumerate(table.documents) if on_record.get(name)]
    unused = model.checks.count()  # No signature has a mark in this column.
    columns = [known[name].column if name in known else unused for name in table.checks]
    before = cells_of([on_record[table.documents[row]] for row in rows], columns)
    for differing in np.flatnonzero((before != table.cells[rows]).any(axis=1))[:1]:
        message = _(
            "This model already has a document “%(id)s”, with other results. "
            "If the file's is another document, give it an id of its own."
        )
        raise BadInput(message % {"id": table.documents[rows[differing]]})
    return [row for row, name in enumerate(table.documents) if name not in on_record]


def _require_waiting(waiting: SignatureImport) -> None:
    if waiting.state != SignatureImport.State.WAITING:
        raise BadInput(_("This file has been imported already."))
