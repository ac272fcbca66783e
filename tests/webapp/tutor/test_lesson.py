import pytest

from webapp.tutor import wording
from webapp.tutor.lesson import read_shelf

STEP = """
[[step]]
title = "Café"
question = "Which?"
choices = ["this", "that"]
answer = "that"
setup = "http://school/#tab=gpt&gpt.n_head=3"
task = "Train."
until = "gpt.finished"
explanation = "It got {{ gpt.held_out() }}."
"""
GOOD = 'title = "Mine"\n' + STEP


def shelf_with(tmp_path, content, name="mine.toml"):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons" / name).write_bytes(content)
    return read_shelf(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_teachers_lesson_is_read_as_windows_saves_it(tmp_path, encoding):
    shelf = shelf_with(tmp_path, GOOD.replace("\n", "\r\n").encode(encoding))
    assert shelf.mistakes == []
    assert list(shelf.lessons) == ["1-counting", "2-attention", "3-memorising", "mine"]
    assert shelf.get("mine").step[0].title == "Café"


@pytest.mark.parametrize(
    ("right", "wrong", "report"),
    [
        ('"Which?"', "Which?", "mine.toml: Invalid value (at line 15, column 12)"),
        ("question =", "questoin =", "mine.toml, step 2, questoin: There is no such key"),
        ('task = "Train."', "", "step 2, task: This key is missing"),
        ('answer = "that"', 'answer = "those"', "step 2: The answer “those” is not one of"),
        ("n_head=3", "n_head=0", "step 2, setup: gpt.n_head=0: Input should be greater"),
        ("n_head=3", "heads=3", "step 2, setup: There is no setting gpt.heads"),
        ("tab=gpt", "tab=gtp", "step 2, setup: tab=gtp: it may be count, learn"),
        ("tab=gpt", "text=nmes", "step 2, setup: text=nmes: it may be names, "),
        ("gpt.finished", "gpt.done", "step 2, until: gpt has no “done”"),
        ("gpt.held_out", "gtp.held_out", "step 2, explanation: There is no “gtp”"),
        ("() }}", "() }", "step 2, explanation: unexpected '}' (in its line 1)"),
        ("() }}", "() | nats }}", "step 2, explanation: No filter named 'nats'"),
    ],
)
def test_a_mistake_is_reported_with_its_place_and_spares_the_rest(tmp_path, right, wrong, report):
    shelf = shelf_with(tmp_path, (GOOD + STEP.replace(right, wrong)).encode())
    assert any(report in mistake for mistake in shelf.mistakes), shelf.mistakes
    assert len(shelf.lessons) == 3


def test_a_file_that_notepad_renamed_is_pointed_out(tmp_path):
    [mistake] = shelf_with(tmp_path, GOOD.encode(), "mine.toml.txt").mistakes
    assert mistake == "mine.toml.txt: a lesson's file name must end in .toml."


def test_values_and_markup_in_a_lesson_stay_text():
    values = {"page": {"word": "<b>*[a](b)*", "n": 12608, "p": 2.456}}
    text = wording.filled("<i>It</i> **{{ page.word }}**, {{ page.n }} {{ page.p }}", values)
    assert wording.html(text) == (
        "<p>&lt;i&gt;It&lt;/i&gt; <strong>&lt;b&gt;*[a](b)*</strong>, 12,608 2.46</p>\n"
    )
