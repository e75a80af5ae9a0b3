"""The examiner's finding on a set of prints, which alone goes to a report."""

from collections.abc import Iterator
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Finding, Offer, Table, Text
from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.fingerprints.findings import wording
from apps.fingerprints.findings.screened import Screened, ScreenedPrint, names
from apps.fingerprints.models import Alteration, PrintResult, PrintSet, PrintValidation
from apps.portal.layout import plain
from intaglio.percentages import probability

Matter, State = PrintResult.Matter, PrintResult.State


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
    rows = [[one.name, _proposal(one), _decision(one.results[0])] for one in screened.prints]
    blocks: list[Block] = [Table([_("Print"), _("Screening"), _("Examiner's finding")], rows)]
    if flags := [[str(one), _decision(one)] for one in screened.results if one.matter != Matter.ALTERATION]:
        blocks += [Table([_("Flag"), _("Examiner's finding")], flags), *screened.flag_rates()]
    blocks += [
        one.picture() for one in screened.prints if one in screened.altered or one.results[0].is_adverse
    ]
    blocks.append(Text(_examiners(screened), _("Examined by")))
    own = PrintValidation.objects.filter(model__sha256=card["sha256"]).order_by("pk")
    validations = [
        _("Measured by the laboratory on “%(prints)s”. %(reliability)s")
        % {"prints": validation.description, "reliability": wording.reliability(validation.figures)}
        for validation in own
    ]
    examined = _("An examiner then examined each print, and decided on each result.")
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


def is_inconclusive(screened: Screened) -> bool:
    return all(one.results[0].state == State.INCONCLUSIVE for one in screened.prints)


def conclusion(screened: Screened) -> str:
    """What the examiner finds, whatever the model said."""
    altered = [
        f"{one.name} ({one.results[0].get_alteration_display()})"
        for one in screened.prints
        if one.results[0].is_adverse
    ]
    unaltered = [one for one in screened.prints if one.results[0].alteration == Alteration.NONE]
    undecided = [one for one in screened.prints if not one.results[0].alteration]
    sentences = []
    if altered:
        sentences.append(_("The examiner finds alteration in: %(names)s.") % {"names": ", ".join(altered)})
    if len(unaltered) > 1 and not undecided:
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
