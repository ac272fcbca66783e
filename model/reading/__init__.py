"""A user's file, as people save them, read into a corpus.

`decode` turns bytes into text, `layout` and `table` take one column from a table, and `shape`
tells a list from prose. Each adds to `notes` whatever it decided or left out.
"""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePath

from pydantic import BaseModel, ConfigDict

from model.corpus import Corpus, Mode, lower_case
from model.errors import InputError
from model.reading.decode import MAX_BYTES, decode
from model.reading.layout import Layout, find_layout
from model.reading.shape import guess_mode, tidy_list, tidy_prose
from model.reading.table import (
    WHOLE_LINES,
    ColumnNeeded,
    choose_column,
    name_columns,
    read_column,
)
from model.reading.wording import count, quote

__all__ = ["MAX_BYTES", "WHOLE_LINES", "ColumnNeeded", "ReadOptions", "Reading", "read"]

TABLES = {"csv", "tsv", "tab"}


class ReadOptions(BaseModel):
    """What the user says about a file. Not strict, as the values come from a query string."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = ""  # the file's name; empty for pasted text
    mode: Mode | None = None  # guessed unless given
    column: str | None = None  # a header, a number from 1, or WHOLE_LINES
    header: bool | None = None  # whether a table's first row names its columns; guessed too
    lowercase: bool = False

    @property
    def extension(self) -> str:
        return PurePath(self.name).suffix[1:].lower()


@dataclass(frozen=True)
class Reading:
    corpus: Corpus
    columns: list[str]  # empty unless the file is a table
    column: str | None  # the one that was taken, or WHOLE_LINES
    header: bool  # whether a row was taken as the header
    notes: list[str]


def read(raw: bytes, options: ReadOptions) -> Reading:
    """Raises an InputError that names the cause and the way out."""
    notes: list[str] = []
    text = decode(raw, options.extension, notes)
    text = _unfence(text, notes)
    wanted = unicodedata.normalize("NFC", options.column or "").strip() or None
    layout = _layout(text, options, wanted)

    mode, column = options.mode, None
    if layout and wanted == WHOLE_LINES:
        column, mode = WHOLE_LINES, mode or "lines"
    elif layout and not layout.body:
        raise InputError("This table has a header but no rows. Choose another file.", "file")
    elif layout:
        column, mode = choose_column(layout, wanted, notes), mode or "lines"
        text = _join(read_column(text, layout, column, notes), mode, notes)

    mode = mode or guess_mode(text, options.extension)
    text = tidy_list(text, notes) if mode == "lines" else tidy_prose(text, notes)
    if not text.strip():
        if layout and column:
            empty = f"Column {quote(column)} is empty. Choose another."
            raise ColumnNeeded(empty, list(name_columns(layout)))
        raise InputError("This text is empty. Type or paste some, or choose another file.", "file")
    corpus = Corpus(lower_case(text) if options.lowercase else text, mode)
    columns = list(name_columns(layout)) if layout else []
    header = bool(layout and layout.header) and column != WHOLE_LINES
    return Reading(corpus, columns, column, header, notes)


def _unfence(text: str, notes: list[str]) -> str:
    """What is copied from a chat or a README often comes inside one Markdown code block."""
    fenced = re.fullmatch(r"\s*```\w*\n(.*\n)```\s*", text, re.DOTALL)
    if not fenced or "```" in fenced[1]:
        return text
    notes.append("Left out the ``` lines around the text.")
    return fenced[1]


def _layout(text: str, options: ReadOptions, wanted: str | None) -> Layout | None:
    named = None if wanted == WHOLE_LINES else wanted
    expected = options.extension in TABLES or named is not None or options.header is True
    if options.mode == "prose" and not expected:
        return None
    layout = find_layout(text, expected, named, options.header)
    if layout is None and named not in (None, "1") and text.strip():
        raise InputError(
            f"This text is not a table, so it has no column {quote(named or '')}. "
            "Leave the column out.",
            "column",
        )
    return layout


def _join(cells: list[str], mode: Mode, notes: list[str]) -> str:
    """A column as text. In a list, a cell stays one item."""
    if mode == "lines" and (broken := sum("\n" in cell for cell in cells)):
        notes.append(f"Turned the line breaks in {count(broken, 'cell')} into spaces.")
        cells = [cell.replace("\n", " ") for cell in cells]
    return "\n".join(cells)
