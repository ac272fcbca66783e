"""Measuring the page: its time from an action to the frame that shows it, and its memory."""

import json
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


def heap_megabytes(page: Page) -> tuple[float, float]:
    """All that the page can still reach, its DOM included: the data, and the compiled code."""
    tools = page.context.new_cdp_session(page)
    chunks: list[str] = []
    tools.on("HeapProfiler.addHeapSnapshotChunk", lambda event: chunks.append(event["chunk"]))
    tools.send("HeapProfiler.takeHeapSnapshot")
    tools.detach()
    heap = json.loads("".join(chunks))
    meta = heap["snapshot"]["meta"]
    fields, code = meta["node_fields"], meta["node_types"][0].index("code")
    kinds, sizes = (heap["nodes"][fields.index(f) :: len(fields)] for f in ("type", "self_size"))
    compiled = sum(size for kind, size in zip(kinds, sizes, strict=True) if kind == code)
    return (sum(sizes) - compiled) / 1e6, compiled / 1e6


def p95(times: Sequence[float]) -> float:
    return sorted(times)[math.ceil(0.95 * len(times)) - 1]


@contextmanager
def fresh_page(browser: Browser) -> Iterator[Page]:
    """With nothing cached."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield context.new_page()
