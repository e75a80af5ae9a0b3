"""The notes of a case, their verdicts and their links."""

from functools import partial
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.findings import Kind, Offers, no_file
from apps.analyses.models import Analysis
from apps.banknotes import forms
from apps.banknotes.findings.links import present_clusters, serial_offers
from apps.banknotes.findings.verdicts import present
from apps.banknotes.models import Banknote, BanknoteVerdict
from apps.banknotes.services import likeness, links, notes, verdicts
from apps.banknotes.showing import pages
from apps.cases.erasure import BeforeErasure
from apps.cases.models import Case, Exhibit
from apps.cases.wording import begun_in_a_case
from apps.documents.models import Document
from apps.gate import LABORATORY, Right
from apps.portal.parts import Action, Listing, Panel, Reading, Resource

NOTE = ("name", _("note"))
VALUE = ("value", _("value"))
VERDICT_COLUMNS = (("note.name", _("note")), ("note.serial", _("serial number")), "state", "novel")
SAME_WAY = _("The measurements must have been made in the same way as those of the reference set.")
LINKS_ON_A_PAGE = 10


def _case_links(user: User, case: Case) -> dict[str, Any] | None:
    shown = links.of_case(user, case, LINKS_ON_A_PAGE)
    return shown | {"more": reverse("case-banknote-links", args=[case.pk])} if shown["links"] else None


def _note_links(user: User, note: Banknote) -> dict[str, Any] | None:
    shown = links.of_note(user, note)
    return shown if shown["links"] or shown["twins"] else None


def _gave_verdicts(user: User, analysis: Analysis) -> bool:
    return analysis.method == verdicts.METHOD and analysis.state == Analysis.State.DONE


NOTES = [
    Resource(
        model=Banknote,
        slug="banknotes",
        fields=(
            *("exhibit", "position", "label", "currency", "denomination"),
            *("serial", "serial_check", "scan", "added_by", "added_at"),
        ),
        columns=(NOTE, VALUE, "serial", "serial_check"),
        facts=(VALUE, "serial", "serial_check", "scan", "added_by", "added_at"),
        filters=("exhibit", "exhibit__case", "serial_check"),
        related=("exhibit",),
        empty=begun_in_a_case(_("Notes are recorded in a case.")),
    ),
    Action(
        on=Case,
        slug="record-serials",
        title=_("Record banknote serial numbers"),
        intro=_("Each number is checked where its scheme is known, and matched against every other case."),
        submit=_("Record"),
        form=forms.SerialsForm,
        service=notes.record_serials,
        button="more",
    ),
    Action(
        on=Banknote,
        slug="correct",
        title=_("Correct the note"),
        form=forms.CorrectionForm,
        service=notes.correct,
        edits=True,
    ),
    Listing(
        on=Exhibit,
        title=_("Banknotes"),
        rows=lambda user, exhibit: exhibit.banknotes.order_by("position"),
        more="exhibit",
        order=40,
    ),
]

judging = partial(Action, right=Right.EXAMINE, template="banknotes/judge.html", button="examine")
JUDGING = [
    judging(
        on=Case,
        slug="judge-banknote-scan",
        title=_("Judge a banknote from a scan"),
        submit=_("Go on to mark it"),
        form=forms.NewScanForm,
        service=notes.add_scanned,
    ),
    judging(
        on=Case,
        slug="judge-banknote",
        title=_("Judge a banknote from measurements"),
        intro=SAME_WAY,
        submit=_("Judge"),
        form=forms.NewNoteForm,
        service=verdicts.judge_new_note,
    ),
    judging(
        on=Case,
        slug="judge-banknotes",
        title=_("Judge a bundle of banknotes from a table"),
        intro=_(
            "The table has the reference set's measurements, made in the same way, and may have the columns "
            "“id” and “serial”."
        ),
        submit=_("Judge"),
        form=forms.BundleForm,
        service=verdicts.judge_bundle,
    ),
    judging(
        on=Document,
        slug="judge-as-banknote",
        title=_("Judge as a banknote"),
        submit=_("Go on to mark it"),
        form=forms.DocumentForm,
        service=notes.note_from_document,
        offered=lambda user, document: (
            document.pages == 1 and document.exhibit.kind == Exhibit.Kind.BANKNOTES
        ),
        button="main",
    ),
    Action(
        on=Banknote,
        slug="mark",
        title=_("Mark and judge"),
        intro=_("Mark the same part as on the reference notes."),
        submit=_("Judge"),
        right=Right.EXAMINE,
        form=forms.MarkNoteForm,
        service=verdicts.judge_region,
        offered=lambda user, note: note.scan_id is not None,
        template="banknotes/mark.html",
        context=pages.marking_a_note,
        button="main",
    ),
    judging(
        on=Banknote,
        slug="add-scan",
        title=_("Judge from a new scan"),
        submit=_("Go on to mark it"),
        form=forms.NoteScanForm,
        service=notes.attach_scan,
    ),
    judging(
        on=Banknote,
        slug="judge",
        title=_("Judge from measurements"),
        intro=SAME_WAY,
        submit=_("Judge"),
        form=forms.MeasurementsForm,
        service=verdicts.judge_measurements,
    ),
    Action(
        on=Analysis,
        slug="judge-banknotes-again",
        title=_("Judge again with the set now in use"),
        service=verdicts.judge_again,
        offered=lambda user, analysis: _gave_verdicts(user, analysis) and verdicts.is_stale(analysis),
        at_once=True,
    ),
]

VERDICTS = [
    Resource(
        model=BanknoteVerdict,
        slug="banknote-verdicts",
        fields=(
            *("note", "reference", "analysis", "values", "origin", "region"),
            *("is_current", "state", "p_forged", "novel"),
        ),
        detail_fields=("explanation",),
        columns=VERDICT_COLUMNS,
        facts=("state", "is_current", "reference", "analysis", "origin"),
        filters=("state", "novel", "is_current", "analysis", "note", "note__exhibit__case"),
        related=("note__exhibit", "reference"),
        ordering="pk",
        roles=LABORATORY,
        template="banknotes/verdict.html",
        context=pages.verdict_page,
    ),
    Action(
        on=BanknoteVerdict,
        slug="single-out",
        title=_("Make it a finding of its own"),
        service=verdicts.single_out,
        offered=lambda user, verdict: verdict.is_current,
        at_once=True,
    ),
    Reading(
        on=BanknoteVerdict,
        slug="picture/<slug:name>",
        title=_("A picture of the verdict"),
        read=pages.verdict_picture,
        logged="",
    ),
    Reading(
        on=Analysis,
        slug="banknote-verdicts",
        title=_("Download the verdicts"),
        read=verdicts.export,
        offered=_gave_verdicts,
        logged="exported",
        button="more",
    ),
    Listing(
        on=Banknote,
        title=_("Verdicts"),
        rows=lambda user, note: note.verdicts.order_by("-pk"),
        columns=(("reference.name", _("against")), "state", "novel", "is_current"),
        empty=_("This note has not been judged."),
        roles=LABORATORY,
    ),
    Listing(
        on=Case,
        title=_("Verdicts on banknotes"),
        rows=lambda user, case: BanknoteVerdict.objects.filter(note__exhibit__case=case, is_current=True),
        more="is_current=true&note__exhibit__case",
        roles=LABORATORY,
        order=56,
    ),
    Kind(
        method=verdicts.METHOD,
        present=present,
        is_stale=verdicts.is_stale,
        on_done=verdicts.keep_verdicts,
        pixels_from=no_file,
        template="banknotes/bundle.html",
        context=pages.bundle_links,
    ),
]

LINKS = [
    Reading(
        on=Case,
        slug="banknote-links",
        title=_("Cases linked by banknotes"),
        read=links.of_case,
        template="banknotes/links_page.html",
        button="none",
    ),
    Reading(
        on=Banknote, slug="links", title=_("Cases with this serial number"), read=links.of_note, button="none"
    ),
    Panel(on=Case, template="banknotes/links.html", context=_case_links, order=15),
    Panel(on=Banknote, template="banknotes/links.html", context=_note_links, order=15),
    Action(
        on=Case,
        slug="find-like-forgeries",
        title=_("Look for like forged banknotes"),
        intro=_(
            "This runs by itself after each verdict. Run it again for a finding that includes later cases."
        ),
        right=Right.EXAMINE,
        form=forms.LikenessForm,
        service=likeness.search,
        offered=lambda user, case: likeness.sets_with_forgeries(case).exists(),
        button="examine",
    ),
    Kind(
        method=likeness.METHOD,
        present=present_clusters,
        is_stale=likeness.is_stale,
        on_done=likeness.keep_clusters,
        exhibits=likeness.exhibits_of,
        pixels_from=no_file,
    ),
    Offers(serial_offers),
    BeforeErasure(likeness.forget),
]

PARTS = [*NOTES, *JUDGING, *VERDICTS, *LINKS]
