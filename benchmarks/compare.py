"""The Compare tab with many runs stored, and many of them drawn."""

from statistics import median

from benchmarks.browser import fresh_page, milliseconds
from benchmarks.options import Options
from benchmarks.product import serving
from benchmarks.report import table
from tests.browser.driving import chromium

STORED, DRAWN = 200, 20
POINTS = 300  # the most that the page gets of a curve, however long the run
SMALL = {"n_layer": 1, "n_embd": 16, "batch_size": 2}  # the page's work does not depend on size
CHART = "$('[data-card=overlay] .js-plotly-plot')"
COUNT = "document.querySelectorAll('{}').length"
FIRST_ROW = "$('tr[data-run]')"
# Each is a name, what is clicked, and what then changes.
CLICKS = (
    ("Tick or untick a run", "$('tr[data-run] input')", f"{CHART}.data.length"),
    ("Log scale", "$('[data-control=\"compare.log\"] input')", f"{CHART}.layout.xaxis.type"),
    (
        "Held-out or training loss",
        "$('[data-control=\"compare.loss\"] input:not(:checked)')",
        f"{CHART}.data[0].x.length",
    ),
    ("Sort the table", "$('[data-card=runs] th:nth-child(8) button')", FIRST_ROW),
)


def run(options: Options) -> str:
    stored, drawn = (12, 4) if options.short else (STORED, DRAWN)
    with serving(options.float32) as api, chromium() as browser, fresh_page(browser) as page:
        lengths = [10] * (stored - drawn) + [options.steps(POINTS)] * drawn
        ids = [api.train(SMALL | {"steps": n, "seed": i})["id"] for i, n in enumerate(lengths)]
        page.goto(f"{api.base_url}/#tab=gpt&compare.runs={','.join(ids[-drawn:])}")
        page.wait_for_selector(".js-plotly-plot")

        opened = f"{COUNT.format('[data-card=overlay] .legendtext')} === {drawn}"
        sampled = f"{COUNT.format('[data-card=side-by-side] ul')} === {drawn}"
        to_chart = milliseconds(page, "$('[data-tab=compare]').click()", opened)
        rows = [
            ("Open the tab, to the table and chart", to_chart),
            ("… and to the last run's samples", to_chart + milliseconds(page, "0", sampled)),
        ]
        for name, target, watched in CLICKS:
            act = f"const before = {watched}; {target}.click()"
            times = [milliseconds(page, act, f"{watched} !== before") for _ in range(8)]
            rows.append((f"{name} (median of 8)", median(times)))
    heading = f"{stored} runs stored, {drawn} drawn"
    return table((heading, "ms"), [(name, f"{ms:.0f}") for name, ms in rows])
