import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, card, picture, read_cell, serious_violations, state
from tests.harness import wait_for

SHEETS = {
    "Map": ".worked td",
    "Attention": ".arithmetic",
    "Silence": ".ranking",
    "Layer guesses": ".lens",
    "Embeddings": ".plane .token",
    "Context": ".surprised",
    "Check-up": "[data-outcome=passed]",
    "Cost": ".shares",
}


@pytest.fixture(scope="module")
def reverse(server):
    return server.client.train(corpus="reverse")


@pytest.fixture
def inside(server, visit, reverse):
    def open_page(keys="", **options):
        address = f"{server.url}/#tab=inside&text=reverse&run.gpt={reverse['id']}&{keys}"
        return visit(address, **options)

    return open_page


def settled(page):
    expect(page.locator("#view-inside")).to_have_attribute("aria-busy", "false")


def test_silencing_the_mirror_head_ruins_the_reverse_task(inside):
    page = inside()
    button(page, "Silence").first.click()
    before, after = (page.locator("[data-row=accuracy] td").nth(n) for n in (0, 1))
    expect(before).to_have_text(re.compile(r"(9\d|100)%"))
    expect(page.locator(".ranking button").first).to_contain_text("mirror")

    card(page, "switchboard").get_by_role("button", name="mirror").click()
    expect(after).to_have_text(re.compile(r"^\s*\d(\.\d)?%"))
    expect(page.locator("[data-row=samples] td").first).to_contain_text("planet=tenalp")
    expect(page.locator("[data-row=samples] td").last.locator("li").first).not_to_contain_text(
        "tenalp"
    )
    assert wait_for(lambda: state(page).get("inside.silence")) in ("0.0", "0.1")

    button(page, "1 silenced").click()
    expect(after).to_be_empty()


def test_rewinding_shows_the_mirror_before_it_formed_and_replay_forms_it(inside, reverse):
    page = inside("inside.view=heads")
    heads = card(page, "head-list")
    heads.get_by_role("button", name="mirror").click()
    expect(card(page, "stages").locator("h2")).to_contain_text("mirror")
    assert re.match(
        r"“=” to “t”: .* → (9\d|100)%", read_cell(card(page, "stages").locator(".heatmap"), 7, 6)
    )
    expect(card(page, "arithmetic")).to_contain_text(re.compile(r"query of =.*key of t"))

    formed, slider = picture(heads.locator("canvas").first), page.get_by_label("Rewind")
    slider.press("Home")
    expect(heads.get_by_role("button", name="mirror")).to_have_count(0)
    assert picture(heads.locator("canvas").first) != formed
    assert wait_for(lambda: state(page).get("inside.step")) == "0"

    slider.fill(str(len(reverse["checkpoints"]) - 3))
    button(page, "Replay the training").click()
    expect(slider).to_have_attribute("aria-valuetext", f"Step {reverse['step']}")
    expect(button(page, "Replay the training")).to_be_visible()
    wait_for(lambda: picture(heads.locator("canvas").first) == formed)


def test_each_part_opens_with_its_numbers_and_its_source_on_one_screen(inside):
    page = inside()
    part = card(page, "part")
    card(page, "map").locator("[data-part=tokens]").click()
    for code, figure in (
        ("encode", "The whole vocabulary"),
        ("position_embedding", "+ position 9"),
        ('"norm_1"', "mean 0.00spread 1.00"),
        ("softmax", "÷ √16"),
        ('"add_1"', "turns it by"),
        ('"norm_2"', "mean 0.00spread 1.00"),
        ('"neurons"', "128 numbers"),
        ('"add_2"', "+ feed-forward"),
        ('"final_norm"', "mean 0.00spread 1.00"),
        ('"logits"', "row of n"),
        ("top_k", "Draw one"),
    ):
        expect(part.locator(".source")).to_contain_text(code)
        expect(part.locator(".figure:visible")).to_contain_text(figure)
        assert page.locator("main").evaluate("el => el.scrollHeight - el.clientHeight") <= 0
        button(page, "Next part").click()

    button(page, "Previous part").click()
    page.get_by_role("slider", name="The token to follow").press("ArrowLeft")
    expect(card(page, "map").locator("h2 .token")).to_have_text("t")
    button(page, "Draw one, and add it").click()
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("planet=te")
    expect(card(page, "map").locator("h2 .token")).to_have_text("e")


def test_the_untrained_model_trains_in_place_and_a_bad_prompt_is_explained(server, visit):
    page = visit(f"{server.url}/#tab=inside&gpt.steps=20&gpt.causal=false&pace=0", refusals=[400])
    embedding = card(page, "map").locator("canvas").first
    expect(page.locator(".worked")).to_be_visible()
    untrained = picture(embedding)
    button(page, "Train this model").click()
    expect(page.get_by_label("Rewind")).to_have_attribute("aria-valuetext", "Step 20")
    expect(page.locator(".rewind")).to_contain_text("sees the future")
    wait_for(lambda: picture(embedding) != untrained)

    page.get_by_label("Prompt", exact=True).fill("<b>")
    expect(page.locator(".deck [role=alert]")).to_contain_text("never seen “<”")
    page.get_by_label("Prompt", exact=True).fill("ab")
    expect(page.locator(".ribbon")).to_have_text(".ab")
    expect(page.locator(".deck [role=alert]")).to_be_empty()

    page.goto(f"{server.url}/#tab=inside&gpt.n_layer=1&sample.prompt=<")
    expect(page.locator("#view-inside > .empty")).to_contain_text("cannot be shown")
    expect(page.locator("#view-inside .sheet:visible")).to_have_count(0)


def test_a_switch_turns_its_check_red_and_sets_up_a_run(inside):
    page = inside("inside.view=checkup&inside.layer=9&inside.silence=7.7&inside.step=99999")
    expect(page.locator("[data-outcome=passed]")).to_have_count(8)
    page.get_by_role("switch", name="No causal mask").click()
    expect(page.locator("[data-outcome=failed]")).to_have_attribute("data-check", "causality")
    button(page, "Set up a run this way").click()
    wait_for(lambda: (state(page)["tab"], state(page).get("gpt.causal")) == ("gpt", "false"))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])
def test_every_view_passes_axe_and_fits_the_screen(inside, scheme, width):
    page = inside("inside.silence=0.0", width=width, color_scheme=scheme)
    for name, content in SHEETS.items():
        page.locator(".sheet-tabs").get_by_role("button", name=name).click()
        expect(page.locator(f"#view-inside {content}").first).to_be_visible()
        settled(page)
        assert serious_violations(page) == [], name
        assert page.locator("main").evaluate("el => el.scrollWidth") <= width, name


def test_a_run_that_blew_up_is_shown_at_the_step_whose_weights_it_kept(server, api, visit):
    run = api.train({"learning_rate": 3})
    assert run["state"] == "diverged" and run["weights_step"] < run["checkpoints"][-1]
    page = visit(f"{server.url}/#tab=inside&run.gpt={run['id']}")
    expect(page.locator(".rewind [data-step]")).to_have_text(str(run["weights_step"]))
    expect(card(page, "map")).to_contain_text("Following l through")
    settled(page)
    with page.expect_request("**/inside/map") as asked:
        page.get_by_role("slider", name="Rewind").press("End")
    assert asked.value.post_data_json["step"] == run["checkpoints"][-1]
