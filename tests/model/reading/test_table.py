import csv
import io
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import InputError
from model.reading import WHOLE_LINES, ColumnNeeded, ReadOptions, read

NAMES = ["Zoë", "St. John", "Lee, Ann", 'Al "Bud" Ray', "NA", "Null", "Eva; Mia"]
HEADER = ["name", "city", "born"]
BODY = [[name, f"Town {'ABCDEFG'[i]}", str(1990 + i)] for i, name in enumerate(NAMES)]


def saved(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def reading(text, name="people.csv", **options):
    return read(text.encode(), ReadOptions(name=name, **options))


TABLES = {
    "commas": saved([HEADER, *BODY]),
    "semicolons": saved([HEADER, *BODY], delimiter=";"),
    "tabs": saved([HEADER, *BODY], delimiter="\t"),
    "all quoted": saved([HEADER, *BODY], quoting=csv.QUOTE_ALL),
    "title": saved([["Class list, spring"], [], HEADER, *BODY]),
    "padded title": saved([["Class list", "", ""], ["", "", ""], HEADER, *BODY], delimiter=";"),
    "export details": saved([["Exported", "2024-01-31"], ["By", "Office"], HEADER, *BODY]),
    "separator line": "sep=;\n" + saved([HEADER, *BODY], delimiter=";"),
    "other header case": saved([[f"{cell.upper()} " for cell in HEADER], *BODY]),
    "other column order": saved([row[::-1] for row in [HEADER, *BODY]]),
    "empty rows and column": saved([[*row, ""] for row in [HEADER, [], *BODY, ["", "", ""]]]),
    "decimal commas": "name;a;b\n" + saved([[n, "1,5", "2,25"] for n in NAMES], delimiter=";"),
    "total": saved([HEADER, *BODY, ["Total", "", "7"]]),
    "repeated header": saved([HEADER, *BODY[:3], HEADER, *BODY[3:]]),
    "one column, titled": "Class list\n\n" + saved([[row[0]] for row in [HEADER, *BODY]]),
    "one column": saved([[row[0]] for row in [HEADER, *BODY]]),
}


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize("name", ["people.csv", ""])
def test_a_column_is_the_same_however_its_table_was_saved(form, name):
    assert reading(TABLES[form], name, column="name").corpus.items() == NAMES


@pytest.mark.parametrize("form", ["commas", "semicolons", "tabs", "title", "padded title"])
@pytest.mark.parametrize("name", ["people.csv", ""])
def test_several_text_columns_ask_for_a_choice(form, name):
    with pytest.raises(ColumnNeeded, match="Choose one of its columns") as refusal:
        reading(TABLES[form], name)
    assert pickle.loads(pickle.dumps(refusal.value)).columns == HEADER


@pytest.mark.parametrize("form", ["decimal commas", "one column", "one column, titled"])
def test_the_only_text_column_is_taken(form):
    found = reading(TABLES[form])
    assert (found.corpus.items(), found.column) == (NAMES, "name")


def test_a_table_without_a_header_keeps_its_first_row():
    found = reading("Mary,F,7065\nAnna,F,2604\nJohn,M,9655\n", "yob1880.txt", column="1")
    assert (found.corpus.items(), found.columns) == (["Mary", "Anna", "John"], ["1", "2", "3"])


@pytest.mark.parametrize("text", ["emma\nava\nmia", "emma"])
def test_a_plain_list_saved_as_csv_keeps_its_first_item(text):
    assert reading(text).corpus.text == text


def test_a_header_in_any_words_is_found_by_the_column_asked_for():
    found = reading("Tier;Laut\nHund;wau\nKatze;miau\n", column="tier")
    assert (found.corpus.items(), found.columns) == (["Hund", "Katze"], ["Tier", "Laut"])


@pytest.mark.parametrize("title", ["", "Haustiere;\n;\n"])
def test_a_first_row_of_words_is_the_header_unless_the_user_says_otherwise(title):
    text = f"{title}Tier;Laut\nHund;wau\nKatze;miau\n"
    guessed, told = reading(text, column="1"), reading(text, column="1", header=False)
    assert (guessed.corpus.items(), guessed.header) == (["Hund", "Katze"], True)
    assert (told.corpus.items(), told.header) == (["Tier", "Hund", "Katze"], False)
    assert reading("Tier\nHund\nKatze", header=True).corpus.items() == ["Hund", "Katze"]
    assert reading("name\nword", header=False).corpus.items() == ["name", "word"]


def test_a_first_row_whose_cells_come_again_is_data():
    found = reading("pear,fruit\nleek,green\nplum,fruit\n", column="1")
    assert found.corpus.items() == ["pear", "leek", "plum"]


def test_a_list_of_words_may_hold_its_own_header():
    assert reading("word\nwool\nword\nwork").corpus.items() == ["wool", "word", "work"]


def test_everything_left_out_gets_a_note():
    text = 'Pets\nname,age\nRex,3\n,4\n"Tom\nCat",5\nname,age\nBo,1,2\nTotal,13\n'
    found = reading(text, column="name")
    assert found.corpus.items() == ["Rex", "Tom Cat", "Bo"]
    for told in ("“Pets”", "header", "“Total”", "1 repeat", "1 empty cell", "line 8", "1 cell"):
        assert told in " ".join(found.notes)


def test_a_table_can_be_read_as_whole_lines():
    found = reading("a,1\nb,2\n", column=WHOLE_LINES)
    assert (found.corpus.items(), found.columns) == (["a,1", "b,2"], ["1", "2"])


def test_a_column_can_be_prose():
    found = reading('id,text\n1,"One, two.\nThree."\n2,Four.\n', column="text", mode="prose")
    assert found.corpus.text == "One, two.\nThree.\nFour.\n"


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (TABLES["commas"], "age", "no column “age”. Choose one of “name”, “city”, “born”"),
        ("name,age\n,1\n,2\n", "name", "Column “name” is empty"),
        ("name,age\n", "name", "a header but no rows"),
        ("name,age\n", None, "a header but no rows"),
        ('name,age\nAnn,1\n"Bo,2\nCy,3\n', "name", "Line 3 opens a quote"),
        ("emma\nava\n", "age", "not a table"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(text, column, message):
    with pytest.raises(InputError, match=message):
        reading(text, column=column)


@given(
    st.lists(st.text("ab,;\t\"'é.", min_size=1).filter(lambda s: s == s.strip()), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_wrote_is_read_back(cells, delimiter):
    text = saved([("id", "word"), *enumerate(cells)], delimiter=delimiter)
    assert reading(text, column="word").corpus.items() == cells


@settings(max_examples=300)
@given(
    st.text('ab1 ,;\t"\n|', max_size=30),
    st.sampled_from([None, "a", "1", "2", WHOLE_LINES]),
    st.sampled_from([None, True, False]),
)
def test_any_table_is_read_or_refused_with_a_message(text, column, header):
    try:
        assert all(reading(text, column=column, header=header, mode="lines").corpus.items())
    except InputError as refusal:
        assert refusal.field in ("file", "column")
