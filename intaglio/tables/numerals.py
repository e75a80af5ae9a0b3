"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 and 1'234.5."""

import math
import re
from dataclasses import dataclass

OTHER = {".": ",", ",": "."}
SPACERS = " \u00a0\u202f\u2009'’"
_PLAIN = str.maketrans("−–", "--", SPACERS)
_SIGN = "[-+−–]?"
_EXPONENT = "(?:[eE][-+]?[0-9]+)?"

# Either a fraction with three decimals or a whole number of thousands.
DOUBTFUL = re.compile(rf"{_SIGN}[1-9][0-9]{{0,2}}([.,])[0-9]{{3}}")
# The forms that are numbers when the key is the decimal mark. One sign groups all of a number's thousands,
# so the comma of 1 234,567 is decimal.
_FORMS = {
    mark: re.compile(
        rf"{_SIGN}(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:[{other}][0-9]{{3}})+|(?:[{SPACERS}][0-9]{{3}})+))"
        rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}"
    )
    for mark, other in OTHER.items()
}


def possible_marks(text: str) -> list[str]:
    """The decimal marks under which the text is a number: none, one or both."""
    return [mark for mark, form in _FORMS.items() if form.fullmatch(text)]


def is_number(text: str) -> bool:
    return bool(possible_marks(text))


def value_of(text: str, mark: str) -> float | None:
    """The value of a number that has this decimal mark, or None if it is too large to hold."""
    value = float(text.translate(_PLAIN).replace(OTHER[mark], "").replace(mark, "."))
    return value if math.isfinite(value) else None


@dataclass(frozen=True)
class Habits:
    """The marks that some cells use, beyond doubt, for decimals and for thousands."""

    decimal: frozenset[str]
    thousands: frozenset[str]

    @classmethod
    def of(cls, cells: set[str]) -> Habits:
        sure = [(marks[0], cell) for cell in cells if len(marks := possible_marks(cell)) == 1]
        return cls(
            frozenset(mark for mark, _ in sure),
            frozenset(OTHER[mark] for mark, cell in sure if OTHER[mark] in cell),
        )

    def decimal_mark(self, seen: str) -> str | None:
        """The decimal mark of a doubtful number that holds the mark `seen`, if these habits settle it."""
        if self.decimal == {seen}:
            return seen
        if self.decimal == {OTHER[seen]} and seen in self.thousands:
            return OTHER[seen]
        return None
