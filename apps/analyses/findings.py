"""A result in words, tables and pictures. The page and the report both show this, so they cannot differ."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal

from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.portal.parts import parts


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    heading: str = ""


@dataclass(frozen=True)
class Facts:
    kind: ClassVar[str] = "facts"
    pairs: Sequence[tuple[str, str]]
    heading: str = ""


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    heading: str = ""


@dataclass(frozen=True)
class Picture:
    kind: ClassVar[str] = "picture"
    name: str
    """A slug, unique in its finding."""
    caption: str
    draw: Callable[[], bytes]
    """Called only when the picture is wanted, and then cached."""
    media_type: str = "image/svg+xml"
    heading: str = ""
    pixels_from: Sequence[str] = ()
    """The hashes of the files that it shows. With pixels and none named, it is withheld whenever any file is."""


Block = Text | Facts | Table | Picture


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Everyone in the case, and a court, may read it: people from other cases appear only under their codes."""

    conclusion: str
    """The answer, in a sentence or two fit for a report."""
    blocks: Sequence[Block] = ()
    method: str
    """How it was reached, with the method's source and its validation figures."""
    limits: Sequence[str] = ()
    inconclusive: bool = False
    adverse: bool = False
    """Something was found forged or altered, which a page must not show in the colour of good news."""
    provisional: bool = False
    """It says that it lacks figures that may yet come. They date a report only if they bring a new limit."""

    def pictures(self) -> dict[str, Picture]:
        return {block.name: block for block in self.blocks if isinstance(block, Picture)}


@dataclass(frozen=True, kw_only=True)
class Kind:
    """The part that makes a method of the library an analysis: how to queue it and how to show it."""

    method: str
    """Its name in the library, such as `loops.evaluation`."""
    present: Callable[[Analysis], Finding]
    is_stale: Callable[[Analysis], bool]
    """Whether what it was frozen from has changed since."""
    queue: Literal["short", "long"] = "short"
    """Work that may take minutes has a queue of its own, and never delays the rest."""
    reportable: bool = True
    on_done: Callable[[Analysis], None] | None = None
    """Stores what follows from the result, in the same transaction. Not called for a repeat."""
    pixels_from: Callable[[Analysis], Iterable[str]] | None = None
    """The hashes of the files whose pixels a case's frozen inputs hold. Unsaid, they are withheld with any file."""
    exhibits: Callable[[Analysis], Iterable[int]] | None = None
    """The ids of the exhibits that it rests on, which a report must list. Unsaid, that of its subject."""
    terms: Callable[[str], str] | None = None
    """Given the hash of a frozen input, any terms that bind whoever receives it in a disclosure."""
    template: str = ""
    """Shown on the page under the conclusion, for what a report cannot hold: links, buttons, an explorer."""
    context: Callable[[Any, Analysis], Mapping[str, Any]] | None = None


@dataclass(frozen=True, kw_only=True)
class Offer:
    """A finding that a case's report may take."""

    key: str
    """Stable and unique, such as `chart-12`."""
    title: str
    url: str
    build: Callable[[], Finding]
    contributors: frozenset[int]
    """The ids of those who made it, who therefore may not release the report."""
    analysis: Analysis | None = None
    """The analysis that it rests on, if any."""
    exhibits: Callable[[], Iterable[int]] = tuple
    """The ids of the exhibits that it rests on, besides those of its analysis."""


@dataclass(frozen=True)
class Offers:
    """The part for findings that are not just an analysis: a chart, a link, an examiner's confirmation."""

    of_case: Callable[[Case], Iterable[Offer]]


def no_file(analysis: Analysis) -> Iterable[str]:
    """For `Kind.pixels_from`, where the inputs are features or measurements."""
    return ()


def kind_of(method: str) -> Kind:
    return next(kind for kind in parts(Kind) if kind.method == method)


def offers_in(case: Case) -> list[Offer]:
    reportable = [kind.method for kind in parts(Kind) if kind.reportable]
    done = (
        case.analyses.filter(state=Analysis.State.DONE, method__in=reportable).defer("result").order_by("pk")
    )
    offers = [
        Offer(
            key=f"analysis-{analysis.pk}",
            title=analysis.title,
            url=analysis.get_absolute_url(),
            build=partial(kind_of(analysis.method).present, analysis),
            contributors=frozenset(filter(None, [analysis.requested_by_id])),
            analysis=analysis,
        )
        for analysis in done
    ]
    return offers + [offer for part in parts(Offers) for offer in part.of_case(case)]
