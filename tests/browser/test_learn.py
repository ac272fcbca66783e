import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, card, plotted, train
from tests.harness import wait_for


def row(page, name):
    cells = page.locator(f"[data-row={name}] td").all_inner_texts()
    return [float(cell.replace("−", "-")) for cell in cells]


def test_the_strip_adds_up_and_one_step_applies_its_nudge(server, visit):
    page = visit(f"{server.url}/#tab=learn")
    page.get_by_label("The current token").select_option(label="q")
    expect(page.get_by_label("The token that came next").locator(":checked")).to_have_text("u")
    assert row(page, "one_hot") == [int(token == 17) for token in range(27)]
    logits, exp, probs, nudge = (row(page, name) for name in ("logits", "exp", "probs", "nudge"))
    assert exp == pytest.approx([math.exp(logit) for logit in logits], rel=0.1)
    assert probs == pytest.approx([e / sum(exp) for e in exp], abs=0.01)

    button(page, "Step: take one step").click()
    wait_for(lambda: row(page, "logits") != logits)
    assert row(page, "logits") == pytest.approx(
        [logit + change for logit, change in zip(logits, nudge, strict=True)], abs=0.16
    )
    assert (
        len(wait_for(lambda: plotted(card(page, "loss"), "held-out"))) == 1
    )  # a log axis has no 0


def test_training_turns_the_learned_table_into_the_counted_one(server, visit):
    page = visit(f"{server.url}/#tab=learn&pace=0")
    untrained = card(page, "samples").locator("li").first.inner_text()
    train(page)
    expect(page.locator("#view-learn .headline")).to_contain_text("Level with counting")
    expect(page.get_by_role("img", name="Learned − counted").first).to_have_accessible_name(
        re.compile("differ by at most [01] points")
    )
    expect(card(page, "samples").locator("li").first).not_to_have_text(untrained)
    losses = wait_for(lambda: plotted(card(page, "loss"), "training"))
    assert losses[0] > 3.2 and min(losses) < 2.5
