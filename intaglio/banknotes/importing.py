"""Reference sets and bundles of notes from tables, and back."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from intaglio.banknotes.notes import FROM_TABLE, Flags, Notes, ReferenceSet
from intaglio.errors import BadInput
from intaglio.tables import Table
from intaglio.tables.numerals import is_number

MAX_LABELS = 20
_FRACTION = re.compile(r"[-+−]?\d*[.,]0*[1-9]\d*")
"""A measurement, however few values it takes."""
_ROLES = {
    "ids": re.compile(
        r"((bank)?note|specimen|sample|item)? ?(id|no|nr|number)?|index|row ?(names)?|unnamed 0|#"
    ),
    "groups": re.compile(r"group( ?id)?"),
    "serials": re.compile(r"serial ?(no|nr|number)?"),
    "measured_by": re.compile(r"measured by"),
}
_PAPERWORK = re.compile(r"(.* )?id|(batch|case|seizure|exhibit)( no| nr| number)?|year|date|denomination")
_NOT_A_CLASS = re.compile(
    r"[?-]*|n/?a|nan|null|unknown|unsure|inconclusive|suspect|pending|total|sum|mean|average"
)


def _words(column: str) -> str:
    return " ".join(re.split(r"[\s_.:-]+", column.casefold())).strip()


def _is_headless(columns: Sequence[str]) -> bool:
    return all(name == f"column {number}" for number, name in enumerate(columns, 1))


def _column(table: Table, name: str) -> int:
    """A column by its name, or by its number counted from 1."""
    if (found := table.find(name)) is None:
        numbers = {str(index + 1): index for index in range(len(table.columns))}
        found = numbers.get(name.strip())
    if found is None:
        raise BadInput(
            f'{table.name} has no column "{name}". Give the name or number of one of these: '
            f"{', '.join(table.columns[:30])}."
        )
    return found


def _roles(table: Table, taken: Sequence[int], **named: str | None) -> dict[str, int]:
    """The columns that describe a note without measuring it: as named, or else known by their heading."""
    roles = {role: _column(table, name) for role, name in named.items() if name}
    for role, heading in _ROLES.items():
        for index, name in enumerate(table.columns):
            if index not in (*taken, *roles.values()) and heading.fullmatch(_words(name)):
                roles.setdefault(role, index)
    return roles


def _is_measurement(table: Table, index: int) -> bool:
    name = _words(table.columns[index])
    if _PAPERWORK.fullmatch(name) or any(heading.fullmatch(name) for heading in _ROLES.values()):
        return False
    cells = [row[index] for row in table.rows[:: len(table.rows) // 200 + 1] if row[index]]
    if sum(map(is_number, cells)) * 2 <= len(cells):
        return False
    # A running number would give the class away in a table that is sorted by class.
    if len(table.rows) < 10 or not all(cell.isdecimal() for cell in cells):
        return True
    return not (np.diff(np.sort(table.numbers(index))) == 1).all()


def _label_key(label: str) -> str:
    """Genuine and genuine are one label, as are 1 and 1.0."""
    return re.sub(r"^(\d+)[.,]0*$", r"\1", " ".join(unicodedata.normalize("NFKC", label).casefold().split()))


def _forgeries(table: Table, column: int, genuine: str, forged: Sequence[str]) -> Flags:
    labels = table.texts(column)
    keys = {label: _label_key(label) for label in dict.fromkeys(labels)}
    found = Counter(keys[label] for label in labels)
    good, bad = _label_key(genuine), set(map(_label_key, forged))
    where = f'{table.name}, column "{table.columns[column]}"'
    if set(found) == {""}:
        raise BadInput(f"{where} is empty. Choose the column that holds the class.")
    if len(found) > MAX_LABELS:
        raise BadInput(
            f"{where} has over {MAX_LABELS} different values. Choose the column that holds the class."
        )
    if good not in found or good in bad:
        raise BadInput(
            f'{where}: "{genuine}" cannot mean genuine. Choose among its labels: {", ".join(keys)}.'
        )
    for label, key in keys.items():
        if key == good or key in bad:
            continue
        # A third label may be a kind of forgery, but a lone one or a near-spelling is more likely a slip.
        lone = found[key] == 1 and len(labels) >= 10
        misspelt = (len(good) > 3 and good in key) or SequenceMatcher(None, key, good).ratio() >= 0.8
        if bad or _NOT_A_CLASS.fullmatch(key) or (len(found) > 2 and (lone or misspelt)):
            raise table.fault(
                labels.index(label),
                column,
                f'it is not clear whether "{label}" means genuine or forged. '
                "Correct it, delete the row, or name the labels that mean forged.",
            )
    return np.array([keys[label] != good for label in labels])


def _fields(table: Table, features: Sequence[int], roles: dict[str, int]) -> dict[str, Any]:
    described: dict[str, Any] = {role: tuple(table.names(index)) for role, index in roles.items()}
    methods = set(described.pop("measured_by", [FROM_TABLE]))
    if len(methods) > 1:
        raise BadInput(
            f"{table.name} mixes notes that were measured in different ways. Give each its own table."
        )
    values = np.column_stack([table.numbers(index) for index in features])
    return described | {"values": values, "measured_by": methods.pop() or FROM_TABLE}


def _check_rows(table: Table) -> None:
    if not table.rows:
        raise BadInput(f"{table.name} has a header but no notes. Add a row for each note.")


def label_choices(table: Table) -> dict[str, dict[str, int]]:
    """The columns that could hold the class, each with its labels and their counts."""
    counted = {name: Counter(table.names(index)) for index, name in enumerate(table.columns)}
    few = {name: dict(labels) for name, labels in counted.items() if len(labels) <= MAX_LABELS}
    return {name: labels for name, labels in few.items() if not any(map(_FRACTION.fullmatch, labels))}


def reference_from_table(
    table: Table,
    label: str | None,
    genuine: str = "",
    *,
    forged: Sequence[str] = (),
    features: Sequence[str] = (),
    id_column: str | None = None,
    group_column: str | None = None,
) -> ReferenceSet:
    """Rows whose `label` is `genuine` are genuine, and the others forged. Without a label all are genuine.

    Unless `features` names them, the measurements are the numeric columns that are not ids or paperwork.
    """
    _check_rows(table)
    labelled = [] if label is None else [_column(table, label)]
    chosen = [_column(table, name) for name in features]
    roles = _roles(table, labelled + chosen, ids=id_column, groups=group_column)
    taken = [*labelled, *roles.values()]
    if set(chosen) & set(taken):
        raise BadInput(
            f"{table.name}: the label, id or group column cannot also be a measurement. Leave it out."
        )
    chosen = chosen or [i for i in range(len(table.columns)) if i not in taken and _is_measurement(table, i)]
    if not chosen:
        raise BadInput(f"{table.name} has no column of measurements. Give numbers without units.")
    fields = _fields(table, chosen, roles)
    fields["forged"] = np.zeros(len(table.rows), dtype=bool)
    for column in labelled:
        fields["forged"] = _forgeries(table, column, genuine, forged)
        fields |= {"label": table.columns[column], "kinds": tuple(table.names(column))}
    try:
        return ReferenceSet(features=tuple(table.columns[i] for i in chosen), columns=table.columns, **fields)
    except BadInput as fault:
        raise BadInput(f"{table.name}: {fault}") from fault


def _measurement_columns(table: Table, reference: ReferenceSet) -> list[int]:
    found = [table.find(feature) for feature in reference.features]
    headless = _is_headless(table.columns)
    if not headless and None not in found:
        return [index for index in found if index is not None]
    if headless or (reference.columns and _is_headless(reference.columns)):
        unlabelled = tuple(name for name in reference.columns if name != reference.label)
        for layout in (reference.features, reference.columns, unlabelled):
            if headless and len(layout) == len(table.columns):
                return [layout.index(feature) for feature in reference.features]
        numeric = [index for index in range(len(table.columns)) if _is_measurement(table, index)]
        if len(numeric) == len(reference.features):
            return numeric
        if len(table.columns) == len(reference.columns):
            return [reference.columns.index(feature) for feature in reference.features]
    missing = [feature for feature, index in zip(reference.features, found, strict=True) if index is None]
    raise BadInput(
        f"{table.name} does not match the reference set{' and lacks ' * bool(missing)}{', '.join(missing)}. "
        f"Give a header and these columns: {', '.join(reference.features)}."
    )


def notes_from_table(table: Table, reference: ReferenceSet) -> Notes:
    """A bundle to judge. Columns are matched by name, or by position if either table has no header."""
    _check_rows(table)
    columns = _measurement_columns(table, reference)
    fields = _fields(table, columns, _roles(table, columns))
    try:
        notes = Notes(features=reference.features, **fields)
        reference.comparable(notes)
    except BadInput as fault:
        raise BadInput(f"{table.name}: {fault}") from fault
    return notes


def to_rows(notes: Notes) -> tuple[list[str], list[tuple[Any, ...]]]:
    """Columns and rows for `write_csv` or `write_xlsx`, which read back with their way of measuring."""
    texts = {"id": notes.ids, "group": notes.groups, "serial": notes.serials}
    columns: dict[str, Sequence[Any]] = {name: cells for name, cells in texts.items() if cells}
    columns |= dict(zip(notes.features, notes.values.T.tolist(), strict=True))
    if isinstance(notes, ReferenceSet):
        columns[notes.label] = notes.kinds or np.where(notes.forged, "forged", "genuine").tolist()
    if notes.measured_by != FROM_TABLE:
        columns["measured by"] = [notes.measured_by] * len(notes)
    return list(columns), list(zip(*columns.values(), strict=True))
