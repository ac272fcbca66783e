"""A class in the browser. It runs behind nginx, with HTTPS and a path prefix, as on a campus."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, card, serious_violations, state, train
from tests.class_harness import TINY, nginx, upload, word_list
from tests.harness import wait_for

MARKUP = "<img src=x onerror=alert(1)> %{x}"
SETTINGS = "tab=gpt&pace=0&" + "&".join(f"gpt.{name}={value}" for name, value in TINY.items())


@pytest.fixture
def url(school, tmp_path):
    with nginx(school, tmp_path) as address:
        yield address


@pytest.fixture
def enter(url, visit):
    """Opens a path of the class in a fresh browser profile."""
    return lambda path, **options: visit(url + path, ignore_https_errors=True, **options)


def fill_in(page, **fields):
    for label, value in fields.items():
        page.get_by_role("textbox", name=re.compile(f"^{label}")).fill(value)
    page.keyboard.press("Enter")


def test_a_lesson_from_joining_to_the_end_of_the_class(school, enter, tmp_path):
    board = enter(f"teacher#key={school.key}")
    expect(card(board, "invitation")).to_contain_text(school.code)
    assert school.key not in board.url
    link = card(board, "invitation").get_by_role("link").get_attribute("href")

    student = enter(link.partition("/lm/")[2], refusals=[401])
    assert not serious_violations(student)
    fill_in(student, Nickname=MARKUP)
    expect(button(student, MARKUP)).to_be_visible()
    expect(card(board, "students")).to_contain_text(MARKUP)

    text = upload(school.teacher, word_list("verb"), "verbs.txt")
    button(board, "Hand out").click()
    board.get_by_role("combobox", name="Text").last.select_option(text)
    fill_in(board, Settings=f"{link.partition('join')[0]}#{SETTINGS}&run.gpt=0", Message="Go on")
    button(board, "Set the text and budget").click()
    board.locator("[data-dialog=budget] select").select_option(text)
    button(board, "Save").click()
    expect(student.locator(".class-news")).to_contain_text("verbs.txt · Go on")
    button(student, "Open").click()
    expect(student.locator("#text")).to_have_text("verbs.txt")
    run = train(student)
    expect(student.locator(".class-news")).to_contain_text("Go on")

    expect(card(board, "leaderboard").get_by_role("row").last).to_contain_text(MARKUP)
    expect(card(board, "curves").locator(".legendtext")).to_contain_text(MARKUP[:12])
    assert not serious_violations(board)
    with board.expect_popup() as opened:
        card(board, "leaderboard").get_by_role("link").click()
    expect(button(opened.value, "Train longer")).to_be_disabled()
    expect(opened.value.locator(".transport:visible")).to_contain_text(f"{MARKUP}’s run")
    assert state(opened.value)["run.gpt"] == run
    opened.value.close()

    button(board, "Pause all").click()
    student.reload()
    expect(student.locator(".class-news")).to_have_text(re.compile("^The teacher has paused"))
    button(student, MARKUP).click()
    expect(student.get_by_role("dialog")).to_contain_text("GPT #1 at step 20: It counts")
    assert not serious_violations(student)
    assert board.locator("img[src=x]").count() == student.locator("img[src=x]").count() == 0

    button(board, "More").click()
    button(board, "End the class").click()
    button(board, "Erase the class").click()
    expect(card(board, "students")).to_contain_text("Nobody has joined yet")
    button(student, "Join again").click()
    expect(student.get_by_role("heading", name="Join the class")).to_be_visible()
    school.teacher.ok("DELETE", f"/api/corpora/{text}")
    log = (tmp_path / "access.log").read_text()
    assert "/lm/api/join" in log and school.key not in log and school.code not in log


def test_a_student_gets_back_in_from_a_phone_and_keeps_a_links_settings(school, enter):
    school.join("Ada").start(TINY, paused=True, name="Before")
    board = enter("teacher", refusals=[401])
    board.get_by_label("Teacher's key").fill(school.teacher_link)
    board.keyboard.press("Enter")
    card(board, "students").get_by_role("button", name="Ada").click()
    expect(board.get_by_role("link", name="Before")).to_be_visible()
    button(board, "Return code").click()
    code = board.locator("[data-dialog=return] .code").text_content()

    phone = enter("#tab=gpt&gpt.n_layer=3", refusals=[403], width=390, height=760)
    fill_in(phone, Nickname="Ada", Code="wrong")
    expect(phone.get_by_role("alert")).to_contain_text("not right")
    button(phone, "I joined on another device").click()
    fill_in(phone, Return=code.lower())
    expect(button(phone, "Ada")).to_be_visible()
    assert state(phone) == {"tab": "gpt", "gpt.n_layer": "3"}


def test_the_teacher_manages_the_class_and_hands_out_the_page_as_it_stands(school, enter):
    student = school.join("Rude")
    board = enter(f"teacher#key={school.key}", color_scheme="dark")
    card(board, "invitation").get_by_role("button", name="Only this computer").click()
    fill_in(board, Where="example.org:8000")
    expect(card(board, "invitation").get_by_role("link")).to_have_text("example.org:8000")

    button(board, "More").click()
    button(board, "Limits").click()
    board.get_by_role("spinbutton", name="Runs at once").fill("2")
    assert not serious_violations(board)
    button(board, "Save").click()
    card(board, "students").get_by_role("button", name="Rude").click()
    button(board, "Rename").click()
    fill_in(board, Rename="Polite")
    card(board, "students").get_by_role("button", name="Polite").click()
    assert student.ok("GET", "/api/schema")["limits"]["active_runs"] == 2
    button(board, "Remove").click()
    board.locator("button.danger").click()
    expect(card(board, "students")).to_contain_text("Nobody has joined yet")

    board.goto(board.url.replace("teacher", "#tab=gpt&text=reverse&gpt.n_layer=3"))
    expect(board.get_by_role("slider", name="Layers")).to_have_attribute("aria-valuetext", "3")
    button(board, "Hand out").click()
    fill_in(board, Message="Three layers")
    handout = wait_for(lambda: school.teacher.ok("GET", "/api/class")["handout"], 10)
    assert (handout["corpus"], handout["link"]) == ("reverse", "tab=gpt&gpt.n_layer=3")
