"""Records the README's animation and screenshots from a real server, as it trains."""

import io
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import fresh_page
from tests.browser.driving import button, card, chromium
from tests.harness import Server

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
FRAME = 0.33  # seconds
HOLD = 2500  # ms on the last frame


def grab(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def record_training(page: Page) -> None:
    """At the page's default pace, and in real time."""
    page.get_by_role("link", name="GPT").click()
    card(page, "loss").get_by_text("guessing").wait_for()
    card(page, "samples").locator("li").first.wait_for()
    frames, times = [grab(page)], [time.monotonic() - 1]
    button(page, "Train").click()
    while not button(page, "Train longer").is_visible():
        time.sleep(max(0, times[-1] + FRAME - time.monotonic()))
        times.append(time.monotonic())
        frames.append(grab(page))
    page.wait_for_timeout(500)
    frames[-1] = grab(page)
    durations = [round(1000 * (b - a)) for a, b in pairwise(times)] + [HOLD]
    palette = frames[-1].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        FOLDER / "training.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data")) as server,
        chromium() as browser,
        fresh_page(browser) as page,
    ):
        page.goto(server.url)
        record_training(page)
        for tab in ("Count", "Learn", "Inside"):
            page.get_by_role("link", name=tab).click()
            if tab == "Learn":
                for _ in range(3):
                    button(page, "Step: take one step").click()
                    page.wait_for_timeout(300)
            page.mouse.move(0, 0)
            page.wait_for_timeout(1500)
            grab(page).save(FOLDER / f"{tab.lower()}.png", optimize=True)


if __name__ == "__main__":
    main()
