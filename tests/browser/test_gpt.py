import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, card, picture, plotted, slide, state, train
from tests.harness import wait_for

SMALL = "tab=gpt&gpt.n_layer=1&gpt.n_head=2&gpt.n_embd=16&gpt.steps=50"


def step_shown(page):
    words = page.locator("[data-steps]:visible").inner_text().replace(",", "").split()
    return int(words[1]) if words else 0


def test_training_lowers_the_loss_changes_the_samples_and_draws_attention(server, api, visit):
    page = visit(f"{server.url}/#tab=gpt&pace=0")
    samples, head = (
        card(page, "samples").locator("ul"),
        card(page, "attention").locator("canvas").first,
    )
    untrained_samples, untrained_head = samples.inner_text(), picture(head)
    run = api.run(train(page))

    wait_for(lambda: plotted(card(page, "loss"), "held-out")[-1:] == [run["val_loss"]])
    assert plotted(card(page, "loss"), "held-out")[0] > 3.2
    lead = run["baselines"]["counted"] - run["val_loss"]
    assert lead > 0.25
    expect(card(page, "loss")).to_contain_text(f"Beats counting by {lead:.2f} nats")
    expect(card(page, "samples")).to_contain_text(f"at step {run['step']}")
    assert samples.inner_text() != untrained_samples and picture(head) != untrained_head
    heads = run["config"]["n_layer"] * run["config"]["n_head"]
    expect(card(page, "attention").locator(".heads button")).to_have_count(heads)
    assert page.locator("main").evaluate("main => main.scrollHeight - main.clientHeight") == 0

    seen = api.ok("POST", f"/api/runs/{run['id']}/inspect", {"prompt": "isabell"})
    likeliest = max(zip(seen["probs"], seen["vocabulary"], strict=True))
    first_bar = card(page, "next").locator("li").first
    expect(first_bar).to_have_text(f"{likeliest[1]}{likeliest[0]:.0%}")
    slide(page, "Temperature", "0")
    expect(first_bar).to_have_text(f"{likeliest[1]}100%")

    slide(page, "Layers", "1")
    expect(button(page, "Train")).to_be_visible()
    wait_for(lambda: plotted(card(page, "loss"), "last run")[-1:] == [run["val_loss"]])


def test_a_run_can_be_paused_stepped_changed_reloaded_and_trained_longer(server, api, visit):
    page = visit(f"{server.url}/#{SMALL}&pace=30")
    button(page, "Train").click()
    wait_for(lambda: step_shown(page) >= 2)
    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_visible()
    paused = step_shown(page)
    button(page, "Step: take one step").click()
    wait_for(lambda: step_shown(page) == paused + 1)

    page.get_by_role("slider", name="Rate", exact=True).press("ArrowRight")
    expect(card(page, "loss").get_by_text("rate 0.03")).to_be_visible()
    id = state(page)["run.gpt"]
    page.reload()
    wait_for(lambda: len(plotted(card(page, "loss"), "training")) == paused + 1)
    page.get_by_role("radio", name="Full speed").check()
    button(page, "Resume").click()
    button(page, "Train longer").click()
    expect(page.locator("[data-steps]")).to_have_text("Step 100 of 100")
    curve = api.ok("GET", f"/api/runs/{id}/curve")
    wait_for(lambda: plotted(card(page, "loss"), "training") == pytest.approx(curve["losses"]))


def test_a_dropped_connection_returns_to_the_whole_curve(server, api, visit):
    page = visit(f"{server.url}/#{SMALL}&pace=30", refusals=["ERR_"])
    button(page, "Train").click()
    wait_for(lambda: step_shown(page) >= 1)
    id = wait_for(lambda: state(page).get("run.gpt"))
    page.context.set_offline(True)
    page.get_by_label("Prompt", exact=True).fill("an")
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    button(page, "Lessons").click()
    api.ok("PATCH", f"/api/runs/{id}", {"pace": 0})
    api.ended(id)
    page.context.set_offline(False)
    expect(button(page, "Train longer")).to_be_visible()
    wait_for(lambda: len(plotted(card(page, "loss"), "training")) == 50)
    expect(page.get_by_text("The server cannot be reached")).to_be_hidden()
    expect(page.locator("#lesson")).to_contain_text("What attention buys")


def test_a_prompt_that_does_not_fit_says_why(server, visit):
    page = visit(f"{server.url}/#{SMALL}&gpt.block_size=4", refusals=[400])
    prompt = page.get_by_label("Prompt", exact=True)
    prompt.fill("zoë")
    expect(card(page, "attention")).to_contain_text("never seen “ë”")
    prompt.fill("alexandra")
    expect(card(page, "attention").locator("mark")).to_have_text("ndra")


def test_sliders_cannot_make_a_width_that_the_heads_do_not_share(server, visit):
    page = visit(f"{server.url}/#tab=gpt&gpt.n_embd=48&gpt.n_head=3")
    slide(page, "Width", "64")
    wait_for(lambda: state(page).get("gpt.n_head") == "4")
    slide(page, "Heads", "6")
    wait_for(lambda: state(page).get("gpt.n_embd") == "48")
    expect(card(page, "attention").get_by_role("button", name="Layer 1, head 6")).to_be_visible()


def test_a_slider_goes_back_from_a_model_that_is_too_large(server, visit):
    size = "gpt.n_layer=6&gpt.n_head=4&gpt.n_embd=512&gpt.batch_size=1"
    page = visit(f"{server.url}/#tab=gpt&{size}&sample.max_tokens=1&sample.count=1", refusals=[400])
    expect(page.locator(".cost")).to_contain_text("M weights")
    layers = page.get_by_role("slider", name="Layers", exact=True)
    layers.press("End")
    expect(page.locator(".notice")).to_contain_text("too large for this machine")
    expect(layers).to_have_attribute("aria-valuetext", "6")


def test_a_run_that_diverges_keeps_its_curve_and_says_what_to_try(server, visit):
    page = visit(f"{server.url}/#{SMALL}&pace=0&gpt.learning_rate=3&gpt.layer_norm=false")
    button(page, "Train").click()
    expect(card(page, "loss")).to_contain_text(re.compile("blew up at step .* Try a rate"))
    assert wait_for(lambda: plotted(card(page, "loss"), "training"))
    expect(card(page, "samples").locator("li")).to_have_count(16)
    expect(page.locator("[data-status]")).to_have_text("blew up")
    expect(button(page, "Train again")).to_be_enabled()
