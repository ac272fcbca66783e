"""How soon the page answers, in a headless Chromium that shares the cores with the server."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.browser import fresh_page, heap_megabytes, milliseconds, p95
from benchmarks.options import Options
from benchmarks.report import met, table
from tests.browser.driving import chromium
from tests.harness import Server

Row = tuple[str, str, str, str]

HEATMAP = "$('[data-card=table] canvas')?.ariaLabel.includes('table of pairs')"
CHART = "$('#view-gpt .js-plotly-plot')?.data"
MAIN = "$('#view-gpt .transport .primary')"
LONG_TASKS = """() => {
    window.longest = 0;
    new PerformanceObserver((tasks) => {
        longest = Math.max(longest, ...tasks.getEntries().map((task) => task.duration));
    }).observe({ type: "longtask" });
}"""


def run(options: Options) -> str:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        starts = [_start(browser, Path(folder, f"start-{seed}")) for seed in options.each_seed]
        rows = [_row("Command to a drawn heatmap, with an empty data folder", median(starts), 3000)]
        with Server(Path(folder, "data")) as server:
            server.client.ok("GET", "/api/corpora/names")
            rows += _first_moments(browser, server, options)
            rows += _while_training(browser, server, options)
            rows += _long_run(browser, server, options)
            rows += _many_runs(server, options)
    return table(("interaction", "measured", "target", "met"), rows)


def _row(what: str, took: float, target: int) -> Row:
    return what, f"{took:,.0f} ms", f"{target:,} ms", met(took <= target)


def _start(browser: Browser, data: Path) -> float:
    with fresh_page(browser) as page:
        began = time.perf_counter()
        with Server(data, wait=False) as server:
            page.goto(server.url, wait_until="commit")
            milliseconds(page, "", HEATMAP)
            return 1000 * (time.perf_counter() - began)


def _first_moments(browser: Browser, server: Server, options: Options) -> list[Row]:
    loads, points = [], []
    for seed in range(2 * options.seeds + 1):
        with fresh_page(browser) as page:
            page.goto(f"{server.url}/#gpt.seed={seed}", wait_until="commit")
            loads.append(milliseconds(page, "", HEATMAP))
            milliseconds(page, "$('[data-tab=gpt]').click()", f"{CHART} && $('.heads canvas')")
            page.wait_for_timeout(500)  # as long as a hand takes to reach Train
            drawn = f"{CHART}.some((line) => line.name === 'training' && line.y[0] !== null)"
            points.append(milliseconds(page, f"{MAIN}.click()", drawn))
            milliseconds(page, f"{MAIN}.click()", f"{MAIN}.innerText === 'Resume'")
    return [
        _row("Cold page load to a drawn heatmap, median", median(loads), 1500),
        _row("Train to the first point on the chart, median", median(points), 200),
    ]


def _train(page: Page, server: Server, steps: int) -> None:
    page.goto(f"{server.url}/#tab=gpt&pace=0&gpt.steps={steps}")
    milliseconds(page, "", f"{CHART} && $('.heads canvas')")
    milliseconds(page, f"{MAIN}.click()", f"{CHART}[0].y.length > 1")


def _while_training(browser: Browser, server: Server, options: Options) -> list[Row]:
    times: dict[str, list[float]] = {"Temperature slider": [], "Prompt": [], "Pause": []}
    slider, prompt = (
        f"$('[data-control=\"sample.{n}\"] input')" for n in ("temperature", "prompt")
    )
    with fresh_page(browser) as page:
        _train(page, server, 100_000)
        for turn in range(4 if options.short else 40):
            greedy, letter = turn % 2 == 0, "aeiou"[turn % 5]
            cut = f"{'!!' if greedy else '!'}$('#view-gpt .bars .cut')"
            last = f"$('.maps .heatmap canvas').ariaLabel.includes('token, “{letter}”')"
            moves = (
                (f"set({slider}, {0 if greedy else 10})", cut),
                (f"set({prompt}, 'mar{letter}')", last),
                (f"{MAIN}.click()", f"{MAIN}.innerText === 'Resume'"),
            )
            for taken, move in zip(times.values(), moves, strict=True):
                page.wait_for_timeout(170)
                taken.append(milliseconds(page, *move))
            milliseconds(page, f"{MAIN}.click()", f"{MAIN}.innerText === 'Pause'")
        page.get_by_role("button", name="Reset").click()
        page.wait_for_timeout(200)
    return [
        _row(f"{what} to the updated view at full speed, p95", p95(taken), 150)
        for what, taken in times.items()
    ]


def _long_run(browser: Browser, server: Server, options: Options) -> list[Row]:
    steps, heaps, longest = options.steps(20_000), [], 0
    with fresh_page(browser) as page:
        _train(page, server, steps)
        page.evaluate(LONG_TASKS)
        for share in (0.25, 0.5, 1):
            while (
                page.evaluate("document.querySelector('#view-gpt progress').value") < share * steps
            ):
                page.wait_for_timeout(500)
            longest = max(longest, page.evaluate("longest"))
            heaps.append(heap_megabytes(page))
            page.wait_for_timeout(500)  # a snapshot stops the page, which then catches up
            page.evaluate("longest = 0")
    what = f"a {steps:,}-step run"
    data, code = zip(*heaps, strict=True)
    return [
        (
            f"The page's longest task during {what}",
            f"{longest:.0f} ms" if longest else "under 50 ms",
            "100 ms",
            met(longest <= 100),
        ),
        _flat(f"The page's data a quarter, half and all the way through {what}", data),
        ("The browser's compiled code at the same points", _sizes(code), "none", "–"),
    ]


def _many_runs(server: Server, options: Options) -> list[Row]:
    api, count, sizes = server.client, options.steps(200), []
    for seed in range(1, count + 1):
        id = api.start({"steps": 30, "seed": seed})
        list(api.events(id))
        api.ok("POST", f"/api/runs/{id}/inspect", {"prompt": "emma"})
        if seed in (count // 4, count):
            sizes.append(sum(process.memory_info().rss for process in server.family()) / 1e6)
    what = f"Resident memory of all server processes after {count // 4} runs, and after {count}"
    return [_flat(what, sizes, 1000)]


def _flat(what: str, megabytes: Sequence[float], limit: int | None = None) -> Row:
    """Flat is when the last is within a tenth of the first."""
    first, *_, last = megabytes
    target = f"flat, under {limit:,} MB" if limit else "flat"
    return what, _sizes(megabytes), target, met(last < min(1.1 * first, limit or last + 1))


def _sizes(megabytes: Sequence[float]) -> str:
    return ", ".join(f"{size:.1f} MB" for size in megabytes)
