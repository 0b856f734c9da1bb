"""Opens an HTML report in headless Chromium, and watches for errors and requests."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from tests.support.skips import require_program

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TIMEOUT_MS = 120_000


@contextmanager
def chromium() -> Iterator[Browser]:
    program = require_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@contextmanager
def opened(
    browser: Browser, report: Path, *, width: int = 1360, **options: object
) -> Iterator[Page]:
    """The page, offline and ready. On leaving, any error or request that it made fails the test."""
    viewport = {"width": width, "height": 1400}
    with browser.new_context(offline=True, viewport=viewport, **options) as context:
        page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        faults: list[str] = []
        page.on("pageerror", lambda error: faults.append(str(error.stack)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda asked: asked.url == report.as_uri() or faults.append(asked.url))
        page.goto(report.as_uri())
        page.wait_for_selector("body[data-ready], #title:has-text('cannot be shown')")
        assert not faults
        yield page
        assert not faults
