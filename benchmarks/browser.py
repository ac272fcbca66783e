"""Timing the page on its own clock, from an action to the frame that shows its result."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from playwright.sync_api import Browser, Page

# `act` and `shows` are expressions. The frame that follows the one found has been painted.
TIMED = """async () => {{
    const $ = (selector) => document.querySelector(selector);
    const set = (input, value) => {{
        input.value = value;
        for (const type of ["input", "change"]) input.dispatchEvent(new Event(type));
    }};
    const began = {began};
    {act};
    do await new Promise(requestAnimationFrame);
    while (!({shows}) && performance.now() < began + 600000);
    await new Promise(setTimeout);
    return performance.now() - began;
}}"""


def milliseconds(page: Page, act: str, shows: str) -> float:
    """Without an action, the time since the page began to load."""
    began = "performance.now()" if act else "0"
    return float(page.evaluate(TIMED.format(began=began, act=act, shows=shows)))


def p95(times: Sequence[float]) -> float:
    return sorted(times)[math.ceil(0.95 * len(times)) - 1]


@contextmanager
def fresh_page(browser: Browser) -> Iterator[Page]:
    """With nothing cached."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield context.new_page()
