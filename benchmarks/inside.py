"""How soon each view of the Inside tab is drawn, for the default GPT and for distilgpt2."""

import json
from statistics import median

from playwright.sync_api import Browser

from benchmarks.browser import fresh_page, milliseconds
from benchmarks.options import Options
from benchmarks.product import serving
from benchmarks.report import met, table
from tests.browser.driving import chromium
from tests.harness import wait_for

VIEWS = ("Attention", "Silence", "Layer guesses", "Embeddings", "Context", "Check-up", "Cost")
SENTENCE = "The students trained a small model, looked inside it, and found a head that"
ANSWERED = "$('#view-inside').ariaBusy === 'false'"
PROMPT = "$('#view-inside [data-control=\"sample.prompt\"] input')"
TAB = "[...$('.sheet-tabs').children].find((tab) => tab.innerText === '{}')"


def run(options: Options) -> str:
    with serving(options.float32) as api, chromium() as browser:
        link = f"{api.base_url}/#tab=inside&run.gpt="
        small = _times(browser, link + api.train()["id"], "marianne", options)
        choice = {"repo": "distilbert/distilgpt2"}
        id = wait_for(lambda: api.ok("POST", "/api/pretrained", choice).get("id"), 1200)
        large = _times(browser, link + id, SENTENCE, options)
    rows = [
        (view, f"{ms:.0f} ms", met(ms <= 150), f"{large[view]:,.0f} ms", met(large[view] <= 1000))
        for view, ms in small.items()
    ]
    return table(("view", "default GPT", "in 150 ms", "distilgpt2", "in 1 s"), rows)


def _times(browser: Browser, link: str, prompt: str, options: Options) -> dict[str, float]:
    """The median time from a keystroke or a click to the frame with the view's last answer."""
    acts = {"Map, for a new prompt": f"set({PROMPT}, {json.dumps(prompt)})"}
    acts |= {view: f"{TAB.format(view)}.click()" for view in VIEWS}
    times: dict[str, list[float]] = {view: [] for view in acts}
    for _ in options.each_seed:
        with fresh_page(browser) as page:
            page.goto(link)
            milliseconds(page, "", f"$('.worked') && {ANSWERED}")
            for view, act in acts.items():
                page.wait_for_timeout(300)
                times[view].append(milliseconds(page, act, ANSWERED))
    return {view: median(taken) for view, taken in times.items()}
