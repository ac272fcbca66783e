"""Tables as downloads that are safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

from flask import Response

from webapp.routes.download import download

MAX_ROWS = 250_000  # for the routes whose tables could be longer
# Where a spreadsheet would see a formula begin. Some cut cells at semicolons or tabs, and ignore
# the quotes round them.
FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠])|^(?=[\t\r])')


def csv_download(name: str, rows: Iterable[Sequence[object]]) -> Response:
    """The rows, header first, as the file `name`.csv. Text stays text, and None is empty."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    # Without the byte-order mark, Excel reads the file in the machine's own code page.
    return download(name, "csv", text.getvalue().encode("utf-8-sig"))


def _cell(value: object) -> object:
    if isinstance(value, int | float):
        return value if math.isfinite(value) else ""
    return "" if value is None else FORMULA.sub("'", str(value))
