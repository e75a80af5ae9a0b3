"""Screenings, checks and validations in words; and the examiner's finding, which alone goes to a report."""

from collections.abc import Iterator
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Facts, Finding, Offer, Table, Text
from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.fingerprints.findings import wording
from apps.fingerprints.findings.screened import Screened, ScreenedPrint, names
from apps.fingerprints.models import Alteration, PrintResult, PrintSet, PrintValidation
from apps.portal.templatetags.portal import plain
from intaglio.percentages import probability

Matter, State = PrintResult.Matter, PrintResult.State


def present_screening(analysis: Analysis) -> Finding:
    screened = Screened(analysis)
    rows = [
        [one.name, wording.verdict(one.entry), *_figures(one), " ".join(wording.remarks(one.entry))]
        for one in screened.prints
    ]
    columns = [_("Print"), _("Result"), _("Probability of alteration"), _("Looks most like"), _("Remarks")]
    return Finding(
        conclusion=screened.answer(),
        blocks=[Table(columns, rows), *_flag_rates(screened), *(one.map() for one in screened.answered)],
        method=wording.method(screened.card),
        limits=wording.limits(screened.card),
        inconclusive=not screened.answered,
    )


def _figures(one: ScreenedPrint) -> list[str]:
    return (
        ["–", "–"] if one.is_refused else [probability(one.entry["p_altered"]), wording.estimate(one.entry)]
    )


def _flag_rates(screened: Screened) -> list[Block]:
    return (
        [Facts(wording.flag_rates(screened.card), _("How often flags are raised"))]
        if screened.flags()
        else []
    )


def is_stale(analysis: Analysis) -> bool:
    return bool(analysis.subject.parameters() != analysis.parameters)


def present_check(analysis: Analysis) -> Finding:
    assert analysis.result is not None
    card = analysis.result["model"]
    return Finding(
        conclusion=_("The file is a working fingerprint model, named %(name)s.") % card,
        blocks=[wording.figures_table(card["figures"], _("The figures that its card states"))],
        method=_("The network was loaded and run once, and its card was read. SHA-256 %(sha256)s.") % card,
        limits=wording.limits(card),
    )


def present_validation(analysis: Analysis) -> Finding:
    result = analysis.result
    assert result is not None
    card = result["model"]
    people = [
        (_("People"), str(result["subjects"])),
        (
            _("People left out, because the model was made from their prints"),
            str(result["subjects_left_out"]),
        ),
    ]
    method = _(
        "The model %(name)s, SHA-256 %(sha256)s, screened each labelled print as it would in a case. A refusal "
        "counts as a wrong answer, but not as an alarm. The intervals are Wilson's."
    )
    alike = _(
        "The intervals treat prints as independent. One person's are alike, so the true ones are wider."
    )
    return Finding(
        conclusion=wording.reliability(result["figures"]),
        blocks=[Facts(people), wording.figures_table(result["figures"])],
        method=method % card,
        limits=[alike, *wording.limits(card)],
    )


def offers(case: Case) -> Iterator[Offer]:
    """A set is offered once every result is decided, so that no report can pass over one."""
    decided = PrintSet.objects.filter(exhibit__case=case, review=PrintSet.State.DONE)
    sets = (
        decided.select_related("exhibit__person", "screening")
        .defer("screening__result")
        .prefetch_related("results")
    )
    for print_set in sets.order_by("pk"):
        screening = print_set.screening
        assert screening is not None
        deciders = [result.decided_by_id for result in print_set.results.all()]
        yield Offer(
            key=f"fingerprints-{print_set.pk}",
            title=_("Exhibit %(number)s: %(prints)s")
            % {"number": print_set.exhibit.number, "prints": print_set},
            url=print_set.get_absolute_url(),
            build=partial(examiners_finding, screening),
            contributors=frozenset(
                filter(None, [print_set.added_by_id, screening.requested_by_id, *deciders])
            ),
            analysis=screening,
        )


def examiners_finding(screening: Analysis) -> Finding:
    screened = Screened(screening)
    card = screened.card
    rows = [
        [one.name, _proposal(one), _decision(one.results[0]) if one.results else "–"]
        for one in screened.prints
    ]
    blocks: list[Block] = [Table([_("Print"), _("Screening"), _("Examiner's finding")], rows)]
    if flags := [[str(one), _decision(one)] for one in screened.results if one.matter != Matter.ALTERATION]:
        blocks += [Table([_("Flag"), _("Examiner's finding")], flags), *_flag_rates(screened)]
    blocks += [one.map() for one in screened.answered if one.entry["altered"] or _is_altered(one)]
    blocks.append(Text(_examiners(screened), _("Examined by")))
    own = PrintValidation.objects.filter(model__sha256=card["sha256"]).order_by("pk")
    validations = [
        _("Measured by the laboratory on “%(prints)s”. %(reliability)s")
        % {"prints": validation.description, "reliability": wording.reliability(validation.figures)}
        for validation in own
    ]
    examined = _("An examiner then examined each screened print, and confirmed or rejected each result.")
    return Finding(
        conclusion=conclusion(screened),
        blocks=blocks,
        method="\n".join([wording.method(card), *validations, examined]),
        limits=wording.limits(card),
        inconclusive=is_inconclusive(screened),
    )


def _proposal(one: ScreenedPrint) -> str:
    if one.is_refused:
        return f"{wording.verdict(one.entry)}. {one.entry['refusal']['message']}"
    words = {"verdict": wording.verdict(one.entry), "p": probability(one.entry["p_altered"])}
    return _("%(verdict)s (probability of alteration %(p)s)") % words


def _decision(result: PrintResult) -> str:
    found = f": {result.get_alteration_display()}" if result.alteration else ""
    return f"{result.get_state_display()}{found}. {result.note}".strip()


def _examiners(screened: Screened) -> str:
    days = {
        f"{result.decided_by}, {plain(timezone.localdate(result.decided_at))}" for result in screened.results
    }
    return "\n".join(sorted(days))


def _is_altered(one: ScreenedPrint) -> bool:
    return one.results[0].alteration not in ("", Alteration.NONE)


def is_inconclusive(screened: Screened) -> bool:
    return all(one.results[0].state == State.INCONCLUSIVE for one in screened.answered)


def conclusion(screened: Screened) -> str:
    """What the examiner finds, whatever the model said."""
    altered = [
        f"{one.name} ({one.results[0].get_alteration_display()})"
        for one in screened.answered
        if _is_altered(one)
    ]
    unaltered = [one for one in screened.answered if one.results[0].alteration == Alteration.NONE]
    undecided = [one for one in screened.answered if not one.results[0].alteration]
    sentences = []
    if altered:
        sentences.append(_("The examiner finds alteration in: %(names)s.") % {"names": ", ".join(altered)})
    if len(unaltered) > 1 and not undecided and not screened.refused:
        text = (
            _("The other %(count)d prints show none.")
            if altered
            else _("The examiner finds no alteration in any of the %(count)d prints.")
        )
        sentences.append(text % {"count": len(unaltered)})
    elif unaltered:
        sentences.append(_("The examiner finds no alteration in: %(names)s.") % {"names": names(unaltered)})
    if undecided:
        sentences.append(
            _("Alteration can be neither found nor excluded in: %(names)s.") % {"names": names(undecided)}
        )
    return " ".join([*sentences, *_upheld_flags(screened), *screened.left_out()])


def _upheld_flags(screened: Screened) -> Iterator[str]:
    hands = {
        State.CONFIRMED: _("The left and right hands are swapped."),
        State.INCONCLUSIVE: _("Whether the left and right hands are swapped cannot be decided."),
    }
    places = {
        State.CONFIRMED: _("Not from the declared finger: %(names)s."),
        State.INCONCLUSIVE: _("The declared finger is in doubt for: %(names)s."),
    }
    for state in hands:
        flags = [result for result in screened.results if result.state == state]
        if any(flag.matter == Matter.HANDS for flag in flags):
            yield hands[state]
        if prints := [str(flag.fingerprint) for flag in flags if flag.matter == Matter.PLACE]:
            yield places[state] % {"names": ", ".join(prints)}
