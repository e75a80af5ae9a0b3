"""A finished screening, read together with its prints and the examiner's decisions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import cast

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.analyses.findings import Facts, Picture
from apps.analyses.models import Analysis, snapshot_of
from apps.documents import services as documents
from apps.fingerprints.findings import wording
from apps.fingerprints.models import Fingerprint, PrintResult, place_name
from intaglio import fingerprints


@dataclass(frozen=True)
class ScreenedPrint:
    fingerprint: Fingerprint
    name: str
    """As it was declared to this screening."""
    entry: wording.Entry
    results: list[PrintResult]
    """First that on alteration, which every print has; then any flag."""

    @property
    def is_refused(self) -> bool:
        return bool(self.entry["refusal"])

    def picture(self) -> Picture:
        """With the model's map, where there is one."""
        if self.is_refused:
            caption, media_type = _("%s, as it was received."), "image/jpeg"
            draw = partial(_as_received, self.fingerprint)
        else:
            caption = _("%s. What looks altered to the model, if anything, is washed in orange and outlined.")
            draw, media_type = partial(_draw, self.fingerprint, self.entry), "image/png"
        shown = [self.fingerprint.document.file_id]
        return Picture(self.fingerprint.key, caption % self.name, draw, media_type, pixels_from=shown)


def _as_received(fingerprint: Fingerprint) -> bytes:
    return cast(bytes, documents.preview_of(fingerprint.document.file).content)


def _draw(fingerprint: Fingerprint, entry: wording.Entry) -> bytes:
    return fingerprints.draw_map(snapshot_of(fingerprint.pixels)["grey"], entry["map"])


def names(prints: Iterable[ScreenedPrint]) -> str:
    return ", ".join(one.name for one in prints)


class Screened:
    def __init__(self, screening: Analysis) -> None:
        assert screening.result is not None
        self.screening = screening
        self.card: wording.Card = screening.result["model"]
        self.sheet = screening.result["sheet"]
        results = PrintResult.objects.filter(screening=screening)
        self.results = list(results.select_related("decided_by", "fingerprint__document").order_by("pk"))
        rows = Fingerprint.objects.filter(print_set=screening.subject_id).select_related("document")
        by_key = {row.key: row for row in rows}
        self.prints = []
        for declared, entry in zip(screening.parameters["prints"], screening.result["prints"], strict=True):
            row = by_key[entry["key"]]
            name = place_name(declared["hand"], declared["finger"]) if declared["hand"] else row.document.name
            own = [result for result in self.results if result.fingerprint_id == row.pk]
            self.prints.append(ScreenedPrint(row, name, entry, own))
        self.answered = [one for one in self.prints if not one.is_refused]
        self.refused = [one for one in self.prints if one.is_refused]
        self.altered = [one for one in self.answered if one.entry["altered"]]

    def map_url(self, one: ScreenedPrint) -> str:
        if one.is_refused:
            return ""
        return reverse("api:analysis-picture", args=[self.screening.pk, one.fingerprint.key])

    def flags(self) -> list[str]:
        by_key = {one.fingerprint.key: one for one in self.prints}
        flags = [_("The left and right hands appear to be swapped.")] if self.sheet["hands_swapped"] else []
        for pair in self.sheet["exchanged"]:
            text = _("Two prints each fit the other's place: %(names)s.")
            flags.append(text % {"names": names(by_key[key] for key in pair)})
        paired = {key for pair in self.sheet["exchanged"] for key in pair}
        for one in (by_key[key] for key in self.sheet["contradicted"] if key not in paired):
            text = _("%(name)s does not fit its declared place, and looks most like: %(estimate)s.")
            flags.append(text % {"name": one.name, "estimate": wording.estimate(one.entry)})
        return flags

    def flag_rates(self) -> list[Facts]:
        return [Facts(wording.flag_rates(self.card), _("How often flags are raised"))] if self.flags() else []

    def answer(self) -> str:
        """What the model says, before anyone has examined it."""
        if len(self.prints) == 1:
            entry = self.prints[0].entry
            reason = [entry["refusal"]["message"]] if self.refused else []
            return " ".join([f"{wording.verdict(entry)}.", *reason, *self.flags()])
        counts = {"count": len(self.altered), "of": len(self.answered), "names": names(self.altered)}
        sentences = []
        if self.altered:
            text = ngettext(
                "%(count)d of the %(of)d prints screened appears altered: %(names)s.",
                "%(count)d of the %(of)d prints screened appear altered: %(names)s.",
                len(self.altered),
            )
            sentences.append(text % counts)
        elif self.answered:
            text = ngettext(
                "No alteration was found in the %(of)d print screened.",
                "No alteration was found in the %(of)d prints screened.",
                len(self.answered),
            )
            sentences.append(text % counts)
        return " ".join([*sentences, *self.flags(), *self.left_out()])

    def left_out(self) -> list[str]:
        return (
            [_("The model could not screen: %(names)s.") % {"names": names(self.refused)}]
            if self.refused
            else []
        )
