"""From a file to a Table."""

from intaglio.errors import BadInput
from intaglio.sources import Source, open_source, source_name
from intaglio.tables import layout
from intaglio.tables.delimited import decode_text, find_delimiter, read_rows
from intaglio.tables.limits import MAX_BYTES, filled_rows
from intaglio.tables.table import Table

_NOT_TABLES = {
    b"\xd0\xcf\x11\xe0": "an old Excel file (.xls) or a workbook with a password",
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "a compressed archive",
}


def read_table(source: Source, name: str | None = None, *, header: bool | None = True) -> Table:
    """Read a CSV, TSV or xlsx file, judged by its content.

    With `header=None` the first row is the header unless it holds numbers like the rest. Without a
    header the columns are named "column 1", "column 2" and so on.
    """
    name = source_name(source, name)
    with open_source(source, name, MAX_BYTES) as stream:
        content = stream.read()
    for signature, kind in _NOT_TABLES.items():
        if content.startswith(signature):
            raise BadInput(f"{name} is {kind}. Save the table as CSV, or as xlsx without a password.")

    if content.startswith(b"PK\x03\x04"):
        from intaglio.tables.workbook import read_workbook

        name, lines, rows = read_workbook(content, name)
        decimal_point, from_r = True, False
    else:
        delimiter, text = find_delimiter(decode_text(content, name))
        lines, rows = filled_rows(name, read_rows(text, delimiter, name))
        decimal_point = delimiter in ", "
        # Elsewhere one cell too many in each row is more likely a decimal comma or a missing name.
        from_r = delimiter in "\t " or text.startswith('"')

    if not rows:
        raise BadInput(f"{name} is empty: none of its cells is filled in.")
    layout.refuse_totals(name, lines, rows)
    start = layout.count_title_rows(lines, rows)
    lines, rows = lines[start:], rows[start:]
    if not (layout.has_header(rows) if header is None else header):
        rows = layout.even_rows(name, rows[0], lines, rows)
        first, rows = layout.drop_empty_columns(rows[0], rows)
        columns = tuple(f"column {number}" for number in range(1, len(first) + 1))
        return Table(name, columns, rows, lines, decimal_point)

    first, header_line = rows[0], lines[0]
    # The header comes again where files were joined.
    lines = [line for line, row in zip(lines, rows, strict=True) if row != first]
    rows = [row for row in rows if row != first]
    if from_r and layout.lacks_row_name_cell(first, rows):
        first = ("", *first)
    first, rows = layout.drop_empty_columns(first, layout.even_rows(name, first, lines, rows))
    return Table(name, layout.column_names(name, header_line, first), rows, lines, decimal_point)
