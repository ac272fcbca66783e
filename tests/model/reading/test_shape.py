import pytest

from model.reading import ReadOptions, read
from model.texts import TEXTS


def reading(text, **options):
    return read(text.encode(), ReadOptions(**options))


@pytest.mark.parametrize(
    "text",
    [
        "emma",
        "emma\nolivia\nava",
        "St. John\nMartin Luther King Jr.\nMary Ann",
        "Smith, John\nDoe, Jane\nLee, Ann",
        "Paris, France\nRome, Italy\nOslo, Norway",
        "red panda\nsnow leopard\ngreat white shark",
        "1,000\n2,500\n3,750",
        "王芳\n李娜",
    ],
)
def test_short_lines_are_a_list_and_stay_whole(text):
    corpus = reading(text).corpus
    assert (corpus.mode, corpus.text) == ("lines", text)


@pytest.mark.parametrize(
    "text",
    [
        "the cat sat on the mat. " * 20,
        "ANNA:\nWho goes there, at this hour?\n\nBEN:\nA friend, and cold.\n",
        "The rain came down,\nthe wind blew cold,\nthe night was long,\nthe tale was old.\n",
        "春眠不觉晓，处处闻啼鸟。\n夜来风雨声，花落知多少。\n",
        "def add(a, b):\n\treturn a + b\n\ndef sub(a, b):\n\treturn a - b\n",
        "One line ends in a space, as if by chance. \nThe next does not.\nNor does the last.\n",
    ],
)
def test_running_text_is_prose_and_stays_as_it_is(text):
    found = reading(text)
    assert (found.corpus.mode, found.corpus.text, found.notes) == ("prose", text, [])


@pytest.mark.parametrize("id", ["names", "python-docs", "python-code", "add"])
def test_a_built_in_text_is_recognised_when_uploaded(id):
    corpus = TEXTS[id].source()
    assert reading(corpus.text).corpus.mode == corpus.mode


def test_the_guess_can_be_overruled():
    assert reading("emma\nava\n", mode="prose").corpus.mode == "prose"
    sentences = ["It rained all day, and we stayed in.", "Then it stopped, and we went out."]
    assert reading("\n".join(sentences), mode="lines").corpus.items() == sentences


def test_a_list_loses_only_blank_lines_and_stray_spaces_and_says_so():
    found = reading(" emma\n\nava\t\n   \nmary  ann\nava\n")
    assert found.corpus.items() == ["emma", "ava", "mary ann", "ava"]
    assert found.notes == ["Left out 2 blank lines.", "Removed 6 stray spaces."]


def test_a_very_long_item_is_not_cut():
    items = ["a", "b" * 200_000, "c"]
    assert reading("\n".join(items), mode="lines").corpus.items() == items


def test_lower_case_adds_no_characters():
    assert reading("İpek\nÉVA", lowercase=True).corpus.items() == ["ipek", "éva"]
