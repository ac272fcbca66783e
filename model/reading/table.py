"""One column of a table, with a note on every row that is left out."""

import csv
import io
from collections.abc import Iterator

from model.errors import InputError
from model.reading.layout import Layout, Row, trimmed
from model.reading.wording import count, quote

WHOLE_LINES = "*"  # as a column: this is not a table
OR_WHOLE_LINES = f"If this is not a table, choose whole lines (column {WHOLE_LINES})."
TOTALS = {"total", "totals", "grand total", "sum"}


class ColumnNeeded(InputError):
    """The user has to pick one of `columns`."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message, "column")
        self.columns = columns
        self.args = (message, columns)  # what pickle calls the class with


def name_columns(layout: Layout) -> dict[str, int]:
    """Each column's place, under a name of its own: its header, or else its number."""
    places: dict[str, int] = {}
    for place, heading in enumerate(layout.header or [""] * layout.width):
        if heading or any(row[place] for row in layout.body if place < len(row)):
            name = " ".join(heading.split()) or str(place + 1)
            places[f"{name} ({place + 1})" if name in places else name] = place
    return places


def choose_column(layout: Layout, wanted: str | None, notes: list[str]) -> str:
    places = name_columns(layout)
    listed = ", ".join(map(quote, places))
    if wanted:
        matches = [name for name in places if name == wanted]
        matches += [name for name in places if name.casefold() == wanted.casefold()]
        matches += [name for name, place in places.items() if str(place + 1) == wanted]
        if not matches:
            problem = f"There is no column {quote(wanted)}. Choose one of {listed}."
            raise ColumnNeeded(problem, list(places))
        return matches[0]
    if len(places) == 1:
        return next(iter(places))
    texts = [name for name, place in places.items() if layout.has_text(place)]
    if len(texts) != 1:
        problem = f"This is a table. Choose one of its columns: {listed}. {OR_WHOLE_LINES}"
        raise ColumnNeeded(problem, list(places))
    notes.append(f"Took column {quote(texts[0])}, the only one that holds text.")
    return texts[0]


def read_column(text: str, layout: Layout, column: str, notes: list[str]) -> list[str]:
    """The column's cells that hold something, top to bottom."""
    place, width = name_columns(layout)[column], layout.width
    rows = _rows(text, layout.delimiter)
    _skip_to_body(rows, layout, notes)

    cells: list[str] = []
    empty = headers = 0
    too_long: list[int] = []
    last: Row = []
    for line, row in rows:
        if row == layout.header and width > 1:  # a list of words may well hold “word”
            headers += 1
            continue
        last = row
        if len(row) > width and any(row[width:]):
            too_long.append(line)
        if place < len(row) and row[place]:
            cells.append(row[place])
        else:
            empty += 1

    if width > 1 and len(cells) > 1 and _is_total(last) and last[place:][:1] == cells[-1:]:
        cells.pop()
        notes.append(f"Left out the last row, {quote(next(filter(None, last)))}, as a total.")
    if headers:
        notes.append(f"Left out {count(headers, 'repeat')} of the header.")
    if empty:
        notes.append(f"Left out {count(empty, 'empty cell')}.")
    if too_long:
        notes.append(
            f"Found more than {width} cells in {count(len(too_long), 'row')}, first on line "
            f"{too_long[0]:,}. A cell that holds {quote(layout.delimiter)} is cut there unless it "
            "is in double quotes."
        )
    return cells


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each row that holds something, with the line that it begins on."""
    # Without `strict`, one stray quote would swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(row := list(map(str.strip, cells))):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'Line {line:,} opens a quote (") that does not close at the end of its cell. Remove '
            f"it, or save the table again from a spreadsheet. {OR_WHOLE_LINES}",
            "file",
        ) from error


def _skip_to_body(rows: Iterator[tuple[int, Row]], layout: Layout, notes: list[str]) -> None:
    for title in layout.titles:
        line, _ = next(rows)
        notes.append(f"Skipped line {line}, {quote(' '.join(filter(None, title)))}, as a title.")
    if layout.header:
        line, _ = next(rows)
        notes.append(f"Took line {line} as the header.")
    else:
        first = quote(", ".join(trimmed(layout.body[0])))
        notes.append(f"Found no header, so the first row, {first}, counts as data.")


def _is_total(row: Row) -> bool:
    return next(filter(None, row), "").lower().rstrip(":") in TOTALS
