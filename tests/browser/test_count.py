import math
import re

from playwright.sync_api import expect

from tests.browser.driving import button, card, picture, read_cell, slide
from tests.harness import wait_for


def test_the_first_screen_shows_the_real_table_and_samples_from_it(server, api, visit):
    table = api.ok("GET", "/api/corpora/names/bigram")
    page = visit(server.url)
    heatmap = card(page, "table")
    expect(heatmap.get_by_role("img", name="27 by 27")).to_be_visible()
    expect(card(page, "samples").locator("li")).to_have_count(12)
    assert read_cell(heatmap, 1, 2).startswith(f"“a” then “b”: {table['counts'][1][2]} times")

    page.keyboard.press("Enter")
    expect(card(page, "examples").locator("h2")).to_contain_text("a then b")
    assert all(
        "ab" in word for word in card(page, "examples").locator(".examples bdi").all_inner_texts()
    )

    for choice in ("Log", "Probabilities"):
        before = picture(heatmap.locator("canvas"))
        page.get_by_role("radio", name=choice).check()
        wait_for(lambda before=before: picture(heatmap.locator("canvas")) != before)
    page.get_by_role("radio", name="Separate").check()
    expect(heatmap.get_by_role("img", name="28 by 28")).to_be_visible()


def test_an_unseen_pair_is_infinitely_surprising_until_smoothed(server, api, visit):
    after_j = sum(api.ok("GET", "/api/corpora/names/bigram")["counts"][10])
    page = visit(server.url)
    page.get_by_label("Type a word").fill("jq")
    expect(card(page, "surprise").locator(".surprise").nth(1)).to_have_text("q∞")
    slide(page, "Smoothing", "1")
    expect(card(page, "surprise").locator(".surprise").nth(1)).to_have_text(
        f"q{math.log(after_j + 27):.1f}"
    )


def test_drawing_letter_by_letter_spells_the_first_sample(server, visit):
    page = visit(server.url)
    name = card(page, "samples").locator("li bdi").first.inner_text()
    button(page, "Draw one letter at a time").click()
    for _ in name:
        button(page, "Draw the next letter").click()
    expect(page.locator(".spelled")).to_have_text(f".{name}.")


def test_subword_tokens_are_shown_searched_and_sized(server, visit):
    page = visit(f"{server.url}/#text=python-docs")
    page.get_by_role("radio", name="BPE").check()
    expect(card(page, "table")).to_contain_text("The 36 most frequent of 512 tokens")
    page.get_by_label("Cut this").fill("a of the object")
    expect(card(page, "pieces").locator(".token")).to_have_text(["a", "␣of", "␣the", "␣object"])
    expect(card(page, "one-hot")).to_contain_text("262,144")
    page.get_by_label("Find tokens").fill("class")
    expect(card(page, "table")).to_contain_text(re.compile(r"\d of 512 tokens match"))
    assert "class" in read_cell(card(page, "table"), 0, 0)
