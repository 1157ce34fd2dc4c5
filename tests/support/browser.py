"""The Chromium on PATH, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 740}


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def watched_page(browser, viewport=DESKTOP, **options):
    """A page that fails the test on a script error, a blocked script, a dialog or a request to elsewhere."""
    faults = []
    with browser.new_context(viewport=viewport, **options) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        local = ("http://127.0.0.1:", "http://localhost:", "file:", "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
    assert faults == []


def draw_charts(page):
    """Scroll to each visible chart and wait until it is drawn. Returns how many there are."""
    charts = page.locator(".chart:visible").all()
    for chart in charts:
        chart.scroll_into_view_if_needed()
        chart.locator(".trace").first.wait_for(state="attached")
    return len(charts)


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
