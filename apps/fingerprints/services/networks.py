"""Adding, accepting, choosing and validating the models that screen prints."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.core.files import File
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.analyses import services as analyses
from apps.analyses.models import Analysis, snapshot_of
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case
from apps.fingerprints.models import PrintModel, PrintSet, PrintValidation
from apps.gate import Right
from apps.portal import waits
from apps.portal.parts import Download, Outcome
from intaglio.errors import BadInput

CHECK = "fingerprints.vetting.check"
VALIDATE = "fingerprints.vetting.validate"
MOST_MODEL_MB = 100
MOST_VALIDATION_MB = 300


@cache
def shipped_sha256() -> str:
    from intaglio.fingerprints.vetting.files import shipped_onnx

    return hashlib.sha256(shipped_onnx()).hexdigest()


def lacks_shipped() -> bool:
    """True in a new installation, and after an upgrade that brings other weights."""
    return not PrintModel.objects.filter(sha256=shipped_sha256()).exists()


def add_shipped(user: User) -> PrintModel:
    from intaglio.fingerprints.vetting.files import shipped_onnx

    return _add(user, _("The shipped model"), shipped_onnx())


def upload(user: User, *, file: File[Any]) -> PrintModel:
    if file.size > MOST_MODEL_MB * 10**6:
        message = _("%(name)s is larger than %(most)d MB, so it is no fingerprint model.")
        raise BadInput(message % {"name": file.name, "most": MOST_MODEL_MB})
    return _add(user, file.name or "", file.read())


def _add(user: User, name: str, onnx: bytes) -> PrintModel:
    from intaglio.fingerprints.vetting.files import model_arrays

    sha256 = hashlib.sha256(onnx).hexdigest()
    snapshot = analyses.freeze(model_arrays(onnx))
    shipped = sha256 == shipped_sha256()
    with audited():
        model, is_new = PrintModel.objects.get_or_create(
            sha256=sha256,
            defaults={"name": name[:200], "snapshot": snapshot, "is_shipped": shipped, "added_by": user},
        )
        if is_new:
            title = _("Check of the fingerprint model %(hash)s") % {"hash": sha256[:12]}
            model.inspection = analyses.start(user, CHECK, model, title=title, inputs={"model": snapshot})
            model.is_active = shipped and active() is None
            model.save()
            record(user, "added", model, sha256=sha256)
    return model


def keep_card(analysis: Analysis) -> None:
    model = PrintModel.objects.select_for_update().get(pk=analysis.subject_id)
    assert analysis.result is not None
    model.card = card = analysis.result["model"]
    model.name = card["name"][:200]
    model.save()
    if not model.is_cleared:
        text = _("A fingerprint model waits for a supervisor to accept its terms and limits.")
        notify(User.objects.filter(is_supervisor=True, is_active=True), text, model)


def active() -> PrintModel | None:
    return PrintModel.objects.filter(is_active=True).first()


@audited()
def accept(user: User, model: PrintModel, *, accepts: bool = True) -> Outcome:
    """The first model to be accepted also becomes the active one. Whoever's own prints wait goes on to them."""
    _lock_checked(model)
    if model.accepted_at:
        raise BadInput(_("%(name)s has accepted this model already.") % {"name": model.accepted_by})
    current = active()
    model.accepted_by, model.accepted_at = user, timezone.now()
    model.save()
    record(user, "accepted", model, sha256=model.sha256, terms=model.terms)
    if current is None or not current.is_cleared:
        activate(user, model)
    own = PrintSet.restrict(user, Right.EXAMINE).filter(screening=None, added_by=user).order_by("pk").last()
    return Outcome(model, url=own.get_absolute_url() if own else "")


@audited()
def withdraw(user: User, model: PrintModel) -> None:
    """No new screening uses it. Those that were made stay on record."""
    amend(user, model, accepted_by=None, accepted_at=None)


@audited()
def activate(user: User, model: PrintModel) -> None:
    _lock_checked(model)
    if not model.is_cleared:
        raise BadInput(_("Accept this model's terms and limits first."))
    PrintModel.objects.filter(is_active=True).exclude(pk=model.pk).update(is_active=False)
    model.is_active = True
    model.save()
    record(user, "activated", model, sha256=model.sha256)
    waiting = PrintSet.objects.filter(screening=None, exhibit__case__state=Case.State.OPEN)
    for print_set in waiting.select_related("exhibit", "added_by"):
        text = _("The fingerprints of exhibit %(number)s can now be screened.")
        notify([print_set.added_by], text % {"number": print_set.exhibit.number}, print_set, actor=user)


def _lock_checked(model: PrintModel) -> None:
    list(PrintModel.objects.select_for_update().order_by("pk").values("pk"))  # One choice at a time.
    model.refresh_from_db()
    if model.card is None:
        raise BadInput(_("This file has not passed its check, so it cannot be used."))


def terms_of(snapshot: str) -> str:
    model = PrintModel.objects.filter(snapshot=snapshot).first()
    return f"{capfirst(model._meta.verbose_name)} {model}. {model.terms}" if model else ""


def weights(user: User, model: PrintModel) -> Download:
    onnx = snapshot_of(model.snapshot)["onnx"].tobytes()
    return Download(onnx, "application/octet-stream", f"fingerprint-model-{model.sha256[:12]}.onnx")


def validate(
    user: User,
    case: Case,
    *,
    network: PrintModel,
    description: str,
    files: Sequence[File[Any]],
    dpi: float | None = None,
) -> Analysis:
    """Needs no acceptance: its figures are what a supervisor decides on."""
    from intaglio.fingerprints.vetting.files import pack_files

    if sum(file.size for file in files) > MOST_VALIDATION_MB * 10**6:
        message = _("The files are larger than %(most)d MB together. Use `intaglio fingerprint-validate`.")
        raise BadInput(message % {"most": MOST_VALIDATION_MB})
    contents: dict[str, bytes] = {}
    for file in files:
        if file.name in contents:
            raise BadInput(_("Two files are named %(name)s. Rename one of them.") % {"name": file.name})
        contents[file.name or ""] = file.read()
    with waits.one_step():
        packed = analyses.freeze(pack_files(contents))
    return analyses.start(
        user,
        VALIDATE,
        case,
        title=_("Validation of a fingerprint model: %(prints)s") % {"prints": description},
        inputs={"model": network.snapshot, "files": packed},
        parameters={"description": description, "dpi": dpi},
    )


def keep_figures(analysis: Analysis) -> None:
    result = analysis.result
    assert result is not None
    validation = PrintValidation.objects.create(
        model=PrintModel.objects.get(sha256=result["model"]["sha256"]),
        description=analysis.parameters["description"],
        subjects=result["subjects"],
        figures=result["figures"],
        made_by=analysis.requested_by,
    )
    record(analysis.requested_by, "added", validation, analysis=analysis.pk)
