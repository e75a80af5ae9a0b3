"""Figures and results in words. Pages and reports both speak through this, so they cannot differ."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from apps.analyses.findings import Table
from apps.fingerprints.models import Alteration, Finger, Hand, place_name
from intaglio import fingerprints
from intaglio.percentages import interval, percent, probability

Card = Mapping[str, Any]
"""As `fingerprints.describe_model` gives it."""
Entry = Mapping[str, Any]
"""One print in the result of a screening."""
RARE = 0.01


def figures_table(figures: Mapping[str, Any], heading: str = "") -> Table:
    rows = []
    for key, name in fingerprints.FIGURE_NAMES.items():
        if figure := figures.get(key):
            bounds = figure.get("interval")
            value = percent(figure["value"]) if bounds else f"{figure['value']:.4f}"
            if "majority" in figure:
                name += " " + _("(always naming the commoner sex: %s)") % percent(figure["majority"])
            rows.append([name, value, interval(*bounds) if bounds else "–", f"{figure['of']:,}"])
    return Table([_("Figure"), _("Value"), _("95% interval"), _("Trials")], rows, heading)


def measured(figures: Mapping[str, Any], key: str) -> str:
    figure = figures.get(key)
    if not figure or "interval" not in figure:
        return _("not measured")
    words = {"share": percent(figure["value"]), "interval": interval(*figure["interval"])}
    return _("%(share)s (%(count)d of %(of)d; 95%% interval %(interval)s)") % {**figure, **words}


def reliability(figures: Mapping[str, Any]) -> str:
    return _("Altered prints found: %(found)s. Unaltered prints called altered: %(alarms)s.") % {
        "found": measured(figures, "detection"),
        "alarms": measured(figures, "false_alarms"),
    }


def flag_rates(card: Card) -> list[tuple[str, str]]:
    names = {
        "place_false_alarms": _("A print is flagged although it is in its true place"),
        "swap_false_alarms": _("A true sheet is flagged for swapped hands"),
        "sheet_false_alarms": _("A true sheet gets any flag"),
        "place_detection": _("A print in a wrong place is flagged"),
        "swap_detection": _("Swapped hands are flagged"),
    }
    return [(name, measured(card["figures"], key)) for key, name in names.items()]


def method(card: Card) -> str:
    text = _(
        "A multi-task convolutional network, after Giudice, Litrico and Battiato (2020), screened each print for "
        "alteration, mapped what looks altered, and estimated the hand and finger. Model: %(name)s, SHA-256 "
        "%(sha256)s. Its data: %(data)s\nMeasured on people whom it had not seen. %(reliability)s"
    )
    return text % {**card, "reliability": reliability(card["figures"])}


def limits(card: Card) -> list[str]:
    prevalence = _(
        "A probability of alteration holds where %(share)s of the prints screened are altered. "
        "Where fewer are, it is lower."
    )
    return [
        _("Terms of the model: %(terms)s") % card,
        card["caution"],
        *card["limits"],
        prevalence % {"share": percent(card["prevalence"], 0)},
        _("Nothing here says whose prints these are, or whether an alteration was deliberate."),
    ]


def verdict(entry: Entry) -> str:
    if entry["refusal"]:
        return _("Not screened")
    if not entry["altered"]:
        return _("No alteration found")
    return _("Appears altered: %(kind)s") % {"kind": Alteration(entry["alteration"]).label}


def estimate(entry: Entry) -> str:
    return place_name(entry["hand"], entry["finger"])


def where_rare(p_altered: float, prevalence: float) -> float:
    """Bayes' rule carries the probability over to a population in which `RARE` of the prints are altered."""
    altered = p_altered * RARE / prevalence
    return altered / (altered + (1 - p_altered) * (1 - RARE) / (1 - prevalence))


def particulars(entry: Entry, card: Card) -> list[tuple[str, str]]:
    """All that the model says of one print."""
    if entry["refusal"]:
        return []
    chance = _("%(p)s where %(share)s of prints are altered; %(rare)s where 1 in 100 is") % {
        "p": probability(entry["p_altered"]),
        "share": percent(card["prevalence"], 0),
        "rare": probability(where_rare(entry["p_altered"], card["prevalence"])),
    }
    pairs = [(_("Probability of alteration"), chance)]
    if entry["altered"]:
        kinds = sorted(entry["p_kinds"].items(), key=lambda kind: (-kind[1], kind[0]))
        x, y = entry["peak"]
        pairs += [
            (
                _("Kind, if altered"),
                "\n".join(f"{Alteration(kind).label}: {probability(p)}" for kind, p in kinds),
            ),
            (_("Where"), _("%(x)d pixels from the left and %(y)d from the top") % {"x": x, "y": y}),
        ]
    pairs += [
        (_("Estimated hand"), f"{Hand(entry['hand']).label}: {probability(entry['p_hand'])}"),
        (_("Estimated finger"), f"{Finger(entry['finger']).label}: {probability(entry['p_finger'])}"),
    ]
    if entry["p_declared"] is not None:
        pairs.append((_("Probability of the declared finger"), probability(entry["p_declared"])))
    if entry["sex"]:
        sex = _("Female") if entry["sex"] == "F" else _("Male")
        pairs.append((_("Estimated sex"), f"{sex}. {entry['sex_reliability']}"))
    return [*pairs, (_("Resolution"), resolution(entry))]


def resolution(entry: Entry) -> str:
    used = entry["resolution"]
    sources = {"examiner": _("as stated"), "file": _("from the file"), "ridges": _("judged from the ridges")}
    text = _("%(dpi).0f dpi, %(source)s; the ridges are %(mm).2f mm apart.")
    return text % {"dpi": used["dpi"], "source": sources[used["source"]], "mm": used["ridge_mm"]}


def remarks(entry: Entry) -> list[str]:
    if entry["refusal"]:
        return [entry["refusal"]["message"]]
    inverted = _("The picture has light ridges on dark, and was inverted for screening.")
    return [text for text in (entry["resolution"]["note"], entry["inverted"] and inverted) if text]
