import csv
import io
import math

import pytest
from flask import Flask
from werkzeug.http import parse_options_header

from webapp.routes.spreadsheet import csv_download


def answer(rows, name="table"):
    with Flask(__name__).test_request_context():
        response = csv_download(name, rows)
    response.direct_passthrough = False
    return response


def cells(rows, delimiter=","):
    text = answer(rows).data.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\r1", "＝1"])
def test_text_that_looks_like_a_formula_is_marked_as_text(text):
    assert cells([[text]]) == [[f"'{text}"]]


def test_no_formula_appears_where_cells_are_cut_at_semicolons():
    [row] = cells([[1, 'a;=1+1;"=2']], delimiter=";")
    assert len(row) == 3
    assert not any(cell.lstrip('"').startswith("=") for cell in row)


def test_numbers_and_ordinary_text_are_unchanged():
    row = [-1.5, 3, None, math.inf, 'Zoë, "Z"', "a-b", "two\nlines"]
    assert cells([row]) == [["-1.5", "3", "", "", 'Zoë, "Z"', "a-b", "two\nlines"]]


def test_excel_is_told_that_the_file_is_utf8():
    assert answer([["é"]]).data.startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize(
    ("name", "file"),
    [("rate 0.03", "rate-0.03.csv"), ('../"Мария"\r\n', "Мария.csv"), ("…", "download.csv")],
)
def test_any_name_gives_a_plain_file_name(name, file):
    header = answer([], name).headers["Content-Disposition"]
    assert parse_options_header(header) == ("attachment", {"filename": file})
