"""What a visitor does on the page, for the browser tests to share."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.harness import wait_for

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


@contextmanager
def chromium():
    """Chromium from CHROMIUM or PATH, or else Playwright's own. Without one, this fails."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def card(page, name):
    return page.locator(f"main [data-card={name}]:visible")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def state(page):
    """The URL's keys."""
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def train(page):
    """Press Train and wait for the end. Returns the run's id."""
    button(page, "Train").click()
    expect(button(page, "Train longer")).to_be_visible(timeout=120_000)
    key = "run.bigram" if state(page).get("tab") == "learn" else "run.gpt"
    return wait_for(lambda: state(page).get(key))


def slide(page, name, value):
    """Move a slider by keyboard until it reads `value`."""
    slider = page.get_by_role("slider", name=name, exact=True)
    expect(slider).to_have_attribute("aria-valuetext", re.compile("."))
    for _ in range(30):
        now = slider.get_attribute("aria-valuetext")
        if now == value:
            return
        below = float(now.replace(",", "")) < float(value.replace(",", ""))
        slider.press("ArrowRight" if below else "ArrowLeft")
    raise AssertionError(f"{name} never read {value}")


def plotted(chart, name):
    """The y values of one line of a Plotly chart, as drawn."""
    find = "(el, name) => el.querySelector('.js-plotly-plot')?.data.find(d => d.name === name)?.y"
    return [y for y in chart.evaluate(find, name) or [] if y is not None]


def picture(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


def read_cell(heatmap, row, column):
    """What a heatmap says of a cell, reached by keyboard."""
    canvas = heatmap.locator("canvas")
    canvas.focus()
    for key, times in (("ArrowUp", 1), ("ArrowDown", row), ("ArrowRight", column)):
        for _ in range(times):
            canvas.press(key)
    return heatmap.locator("[aria-live]").text_content()


def serious_violations(page):
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run().then(results => results.violations)")
    return [
        (violation["id"], [node["html"][:160] for node in violation["nodes"][:3]])
        for violation in found
        if violation["impact"] in ("serious", "critical")
    ]
