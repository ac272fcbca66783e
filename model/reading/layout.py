"""Whether a text is a table and, if so, its delimiter, title and header. Only its top is read."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from model.reading.decode import MAX_BYTES

Row = list[str]

DELIMITERS = "\t;,|"  # the first wins a tie: a table with semicolons may have decimal commas
NO_DELIMITER = "\x1f"  # for a table of one column
TOP_CHARACTERS, TOP_ROWS, TITLE_ROWS = 500_000, 200, 10
MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null"}
HEADING = re.compile(
    r"(.*[ _-]|first|last|full|given|sur|nick|user|vor|nach)?(names?|id)"
    r"|(word|item|text|title|sentence|label|value)s?|city|country|count|gender|sex|year|date"
    r"|(pré)?nom|nombre|nome|naam|namn|navn|nimi|imię|jméno|isim|имя|όνομα|الاسم|שם|姓名|名前|이름",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"[.!?…:。！？(){}\[\]]['\"”’]?$")

csv.field_size_limit(MAX_BYTES)  # by default a cell ends at 131,072 characters


@dataclass(frozen=True)
class Layout:
    delimiter: str
    titles: list[Row]  # the rows above the table
    header: Row | None
    body: list[Row]  # the first rows of data

    @property
    def rows(self) -> list[Row]:
        return [self.header, *self.body] if self.header else self.body

    @property
    def width(self) -> int:
        return len(self.header) if self.header else _usual_width(self.body)

    @property
    def agreement(self) -> float:
        """The share of rows that have the usual number of cells."""
        usual = _usual_width(self.body or self.rows)
        return sum(usual in (len(row), len(trimmed(row))) for row in self.rows) / len(self.rows)

    def values(self, place: int) -> list[str]:
        return _values(self.body, place)

    def has_text(self, place: int) -> bool:
        return bool(self.values(place)) and not _is_numeric(self.values(place))


def find_layout(
    text: str, expected: bool, wanted: str | None, header: bool | None
) -> Layout | None:
    """The likeliest layout, or None for no table.

    Less proof is needed where a table is `expected`. A `wanted` column gives the header away, and
    `header` is the user's word on whether there is one.
    """
    top = text[:TOP_CHARACTERS]
    layouts = [_lay_out(top, delimiter, wanted) for delimiter in DELIMITERS if delimiter in top]
    tables = [layout for layout in layouts if layout and _is_table(layout, top, expected)]
    if tables:
        layout = max(tables, key=lambda layout: (bool(layout.header), round(layout.agreement, 1)))
        usual = (expected or layout.delimiter == "\t") and _may_be_header(layout)
        return _with_header(layout, usual or bool(layout.header) if header is None else header)
    if expected and (column := _lay_out(top, NO_DELIMITER, wanted)):
        if header is not None:
            return _with_header(column, header)
        return column if column.header or re.search(r'(?m)^"([^"]|"")*"$', top) else None
    return None


def _may_be_header(layout: Layout) -> bool:
    """Most tables have a header, so a first row of words that no later row repeats is one."""
    first, *rest = layout.rows
    return min(len(rest), len(trimmed(first))) > 1 and all(
        not (cell.lower() in MISSING or is_number(cell) or cell in _values(rest, place))
        for place, cell in enumerate(trimmed(first))
    )


def _with_header(layout: Layout, header: bool) -> Layout:
    rows = layout.rows
    return Layout(layout.delimiter, layout.titles, rows[0] if header else None, rows[header:])


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Rows with their cells stripped, for a first look: a stray quote is no error yet."""
    for row in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def trimmed(row: Row) -> Row:
    """The row up to its last cell that holds something."""
    return row[: max((place + 1 for place, cell in enumerate(row) if cell), default=0)]


def is_number(cell: str) -> bool:
    """True also of dates, prices and codes such as A113: digits outweigh letters."""
    return sum(map(str.isdigit, cell)) >= max(1, sum(map(str.isalpha, cell)))


def _lay_out(top: str, delimiter: str, wanted: str | None) -> Layout | None:
    rows = list(islice(filter(any, split_rows(top, delimiter)), TOP_ROWS))
    if not rows:
        return None
    width = _usual_width(rows)
    opening = takewhile(any, split_rows(top.lstrip(), delimiter))  # up to the first blank row
    gap = len(list(islice(opening, TITLE_ROWS)))
    place = _header_place(rows, width, wanted, gap)
    if place is not None:
        return Layout(delimiter, rows[:place], rows[place], rows[place + 1 :])
    # With no header to go by, a title is a lone cell above a blank row, or above numbers.
    start = next((i for i, row in enumerate(rows) if len(trimmed(row)) > 1), 0)
    if start != gap and not any(_is_numeric(_values(rows, column)) for column in range(width)):
        start = 0
    return Layout(delimiter, rows[:start], None, rows[start:])


def _header_place(rows: list[Row], width: int, wanted: str | None, gap: int) -> int | None:
    """Of the first rows, the one with the most signs of being a header, if any has one.

    A blank row stood before row `gap`, as it often does after a title.
    """
    best, most, data_above = None, 0, False
    for place, row in enumerate(rows[: min(TITLE_ROWS, max(1, len(rows) - 1))]):
        if len(trimmed(row)) < min(2, width) and not (len(row) == width and _is_heading(row)):
            continue  # a title
        data_above = data_above and place != gap
        if row in rows[:place]:
            continue  # tables that were joined repeat their header
        others = [other for other in rows[place + 1 :] if other != row]
        below = [_values(others, column) for column in range(len(row))]
        signs = sum(_signs(cell, values, wanted) for cell, values in zip(row, below, strict=True))
        # A title with a comma in it looks like data, so more proof may yet overrule it.
        if signs > max(most, data_above) and not (data_above and any(map(is_number, row))):
            best, most = place, signs
        data_above = data_above or len(row) >= width
    return best


def _is_heading(row: Row) -> bool:
    return HEADING.fullmatch("".join(row)) is not None and len("".join(row).split()) == 1


def _signs(cell: str, below: list[str], wanted: str | None) -> int:
    """How strongly a cell looks like the name of the values below it."""
    if cell.lower() in MISSING or is_number(cell) or len(cell) > 60:
        return 0
    if wanted and cell.casefold() == wanted.casefold():
        return 3
    if cell in below[:TITLE_ROWS]:
        return 0
    named = HEADING.fullmatch(cell) is not None and len(cell.split()) <= 3
    over_numbers = _is_numeric(below)
    over_categories = cell not in below and 0 < 4 * len(set(below)) <= len(below) > 20
    return named + 2 * over_numbers + (over_categories and _are_all_common(below))


def _are_all_common(values: list[str]) -> bool:
    return min(Counter(values).values()) > 2


def _is_table(layout: Layout, top: str, expected: bool) -> bool:
    rows = layout.rows
    if layout.width < 2:
        return False
    numbers = any(_is_numeric(layout.values(place)) for place in range(layout.width))
    spaced = 2 * top.count(layout.delimiter + " ") > top.count(layout.delimiter)
    sentences = 2 * sum(bool(CLAUSE_END.search(trimmed(row)[-1])) for row in rows) >= len(rows)
    if expected:
        labelled = bool(layout.header) or numbers or not spaced
        return labelled or (layout.agreement >= 0.9 and not sentences)

    filled = sum(sum(map(bool, row)) > 1 for row in rows)
    regular = layout.agreement >= 0.9 and filled > max(1, len(rows) / 2, len(layout.titles))
    if not regular or not any(map(layout.has_text, range(layout.width))):
        return False
    if layout.delimiter == "\t" or (layout.header and any(map(HEADING.fullmatch, layout.header))):
        return True
    # People put a space after a comma and a stop after a sentence. Programs do neither.
    if spaced:
        return numbers and bool(layout.header) and not sentences
    return not sentences or (numbers and bool(layout.header))


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width))


def _values(rows: list[Row], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place].lower() not in MISSING]


def _is_numeric(values: list[str]) -> bool:
    return 2 * sum(map(is_number, values)) > len(values)
