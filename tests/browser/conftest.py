from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.driving import chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a URL in a fresh browser profile. Any console error fails the test.

    The browser logs a refused request as an error: a test that expects one passes its status.
    """
    problems = []

    def open_page(url, refusals=(), width=1366, height=768, **options):
        viewport = {"width": width, "height": height}
        context = stack.enter_context(browser.new_context(viewport=viewport, **options))
        page = context.new_page()
        origin = "/".join(url.split("/")[:3])

        def on_console(message):
            if message.type == "error" and not any(str(r) in message.text for r in refusals):
                problems.append(message.text)

        def on_request(request):
            if not request.url.startswith((origin, "data:", "blob:")):
                problems.append(f"request to another host: {request.url}")

        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(url)
        return page

    with ExitStack() as stack:
        yield open_page
    assert not problems
