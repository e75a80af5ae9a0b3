"""Reference sets and their scans."""

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.findings import Kind
from apps.analyses.models import Analysis
from apps.banknotes import forms
from apps.banknotes.findings import comparison, exploration, measuring
from apps.banknotes.models import BanknoteScan, BanknoteSet
from apps.banknotes.services import scans, sets
from apps.banknotes.showing import pages
from apps.gate import EXAMINERS, LABORATORY
from apps.portal.parts import Action, Listing, MenuItem, Reading, Resource

NAME = ("name", _("reference set"))
NEW_VERSION = _("A frozen set never changes: the change goes into its next version.")


def _has_notes(user: User, reference: BanknoteSet) -> bool:
    return reference.snapshot_id is not None


def _may_change(user: User, scan: BanknoteScan) -> bool:
    return sets.is_latest(scan.reference)


def _has_other_notes(analysis: Analysis) -> bool:
    return bool(analysis.input_hashes["reference"] != analysis.subject.snapshot_id)


SETS = [
    MenuItem(
        title=_("Banknote sets"),
        route="banknoteset-list",
        icon="cash-stack",
        group="reference",
        roles=LABORATORY,
        order=70,
    ),
    Resource(
        model=BanknoteSet,
        slug="banknote-sets",
        fields=(
            *("currency", "denomination", "series", "version", "state", "is_ready", "is_current", "source"),
            *("genuine", "forged", "genuine_label", "features", "measured_by", "cap", "table", "snapshot"),
            *("exploration", "comparison", "created_by", "created_at"),
        ),
        columns=(NAME, "genuine", "forged", "state", "is_current", "created_at"),
        facts=(
            "state",
            "is_current",
            "genuine",
            "forged",
            "genuine_label",
            ("capping", _("capped at percentile")),
            "source",
            "created_by",
            "created_at",
        ),
        filters=("currency", "is_current"),
        roles=LABORATORY,
        intro=_(
            "A reference set holds notes of one currency, denomination and series that are known to be genuine or "
            "forged. A suspect note is only judged against a set that was measured in the same way."
        ),
        empty=_("Import a table of measurements, or start a set from your own scans."),
        template="banknotes/set.html",
        context=pages.set_page,
    ),
    Action(
        on=BanknoteSet,
        slug="import",
        title=_("Import a table"),
        intro=_(
            "Any numeric measurements will do. If these notes have a set already, this becomes its next version."
        ),
        submit=_("Import"),
        roles=EXAMINERS,
        form=forms.ImportForm,
        service=sets.import_table,
        template="banknotes/import.html",
        button="main",
    ),
    Action(
        on=BanknoteSet,
        slug="inspect-table",
        title=_("List a table's labels"),
        roles=EXAMINERS,
        form=forms.TableForm,
        service=sets.inspect_table,
        button="none",
    ),
    Action(
        on=BanknoteSet,
        slug="start",
        title=_("Start a set from scans"),
        intro=_("Name the notes here, then add scans of genuine and of forged ones."),
        roles=EXAMINERS,
        form=forms.SetForm,
        service=sets.create,
    ),
    Action(
        on=BanknoteSet,
        slug="explore",
        title=_("Explore with other settings"),
        intro=_("This changes the pictures only, never a verdict."),
        submit=_("Explore"),
        form=forms.ExploreForm,
        service=sets.explore,
        offered=_has_notes,
    ),
    Action(
        on=BanknoteSet,
        slug="compare-models",
        title=_("Compare the models again"),
        intro=_(
            "Verdicts use the cap that you give here, so for a frozen set a new cap makes a new version."
        ),
        form=forms.CompareForm,
        service=sets.compare_models,
        offered=lambda user, reference: reference.is_ready,
        button="more",
    ),
    Reading(
        on=BanknoteSet,
        slug="export",
        title=_("Download as a table"),
        read=sets.export,
        offered=_has_notes,
        logged="exported",
        button="more",
    ),
    Listing(
        on=BanknoteSet,
        title=_("Other versions"),
        rows=lambda user, reference: reference.versions().exclude(pk=reference.pk),
        columns=(NAME, "genuine", "forged"),
        side=True,
    ),
    Kind(
        method="banknotes.explore", present=exploration.present, is_stale=_has_other_notes, reportable=False
    ),
    Kind(
        method="banknotes.fit",
        present=comparison.present,
        is_stale=lambda analysis: (
            _has_other_notes(analysis) or analysis.parameters["cap"] != analysis.subject.cap
        ),
        queue="long",
        reportable=False,
    ),
]

SCANS = [
    Resource(
        model=BanknoteScan,
        slug="banknote-scans",
        fields=(
            *("reference", "number", "name", "file", "width", "height", "dpi"),
            *("forged", "kind", "group", "region", "values"),
        ),
        columns=(("title", _("scan")), "name", "forged", "kind", ("is_measured", _("marked"))),
        facts=("name", "forged", "kind", "group", "dpi", "file"),
        filters=("reference", "forged"),
        roles=LABORATORY,
        template="banknotes/scan.html",
        context=pages.scan_picture,
    ),
    Action(
        on=BanknoteSet,
        slug="add-scans",
        title=_("Add scans"),
        intro=_(
            "Use one scanner and one resolution for the whole set, with sharpening and other corrections off."
        ),
        form=forms.ScansForm,
        service=scans.add_scans,
        offered=lambda user, reference: not reference.table_id and sets.is_latest(reference),
        button="main",
    ),
    Action(
        on=BanknoteScan,
        slug="mark",
        title=_("Mark the region to measure"),
        intro=_(
            "Mark the same finely printed part of every note. The set's first scan fixes the size of the region."
        ),
        submit=_("Measure"),
        form=forms.MarkScanForm,
        service=scans.mark,
        offered=_may_change,
        template="banknotes/mark.html",
        context=pages.scan_picture,
        button="main",
    ),
    Kind(
        method=scans.MEASURE,
        present=measuring.present,
        is_stale=lambda analysis: False,
        on_done=scans.keep_measurements,
        reportable=False,
        template="banknotes/measured.html",
    ),
    Action(
        on=BanknoteScan,
        slug="relabel",
        title=_("Change its class or label"),
        intro=NEW_VERSION,
        submit=_("Save"),
        form=forms.RelabelForm,
        service=scans.relabel,
        offered=_may_change,
    ),
    Action(
        on=BanknoteScan,
        slug="remove",
        title=_("Remove from the set"),
        intro=NEW_VERSION,
        service=scans.remove,
        offered=_may_change,
        button="more",
    ),
    Reading(
        on=BanknoteScan, slug="preview", title=_("Preview"), read=scans.preview, button="none", logged=""
    ),
    Listing(
        on=BanknoteSet, title=_("Scans"), rows=lambda user, reference: reference.scans.all(), more="reference"
    ),
]

PARTS = [*SETS, *SCANS]
