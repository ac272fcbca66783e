import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, card, serious_violations


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])
def test_every_tab_and_dialog_passes_axe_and_fits_the_screen(server, api, visit, scheme, width):
    run = api.train({"steps": 20})["id"]
    page = visit(f"{server.url}/#run.gpt={run}", width=width, color_scheme=scheme)
    for tab, shown in (("Count", "samples"), ("Learn", "samples"), ("GPT", "next")):
        page.get_by_role("link", name=tab).click()
        expect(card(page, shown).locator("li").first).to_be_visible()
        assert page.locator("main").evaluate("el => el.scrollTop") == 0
        assert serious_violations(page) == []
        page.locator("main").evaluate("el => el.scrollTo(0, 300)")
        for box in ("html", "main"):
            assert page.locator(box).evaluate("el => el.scrollWidth") <= width
    button(page, "Share").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert serious_violations(page) == []
    page.keyboard.press("Escape")
    page.locator("#text").click()
    expect(page.locator("[data-text=names]")).to_be_visible()
    assert serious_violations(page) == []
    button(page, "Add your own text").click()
    expect(page.get_by_text("A list of 5 items")).to_be_visible()
    assert serious_violations(page) == []


def test_hovering_a_token_lights_it_elsewhere_and_a_term_explains_itself(server, visit):
    page = visit(f"{server.url}/#count.word=anna&count.sentence=dan")
    card(page, "surprise").locator("[data-token=n]").first.hover()
    expect(card(page, "pieces").locator("[data-token=n]")).to_have_css("outline-style", "solid")
    expect(card(page, "pieces").locator("[data-token=d]")).to_have_css("outline-style", "none")
    page.locator(".term", has_text="bigram").focus()
    expect(page.locator(".tooltip")).to_contain_text("A pair of neighbouring tokens")
