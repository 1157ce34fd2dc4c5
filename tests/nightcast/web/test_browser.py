import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, chromium, draw_charts, scrolls_sideways, watched_page
from tests.support.workstation import MARKUP, serving, takings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address(lived_in):
    with serving(lived_in, os.environ | {"NIGHTCAST_HOME": "", "NIGHTCAST_TOKEN": ""}) as address:
        yield address


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_the_overview_to_a_series_and_its_download(browser, address, viewport):
    with watched_page(browser, viewport) as page:
        page.goto(address)
        assert not scrolls_sideways(page)
        page.get_by_role("link", name="shops").click()
        page.get_by_role("link", name="Live skill").click()
        expect(page.locator("[aria-sort]")).to_contain_text("Live skill")
        assert not scrolls_sideways(page)
        page.get_by_role("link", name=MARKUP).click()
        expect(page.locator("h1")).to_have_text(MARKUP)
        assert draw_charts(page) == 2
        assert not scrolls_sideways(page)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        assert pd.read_csv(download.value.path())["series"].tolist() == [MARKUP] * 7


def test_a_series_is_found_by_keyboard_alone(browser, address):
    with watched_page(browser) as page:

        def tab_to(selector):
            for _ in range(30):
                page.keyboard.press("Tab")
                if page.locator(f"{selector}:focus").count():
                    return
            pytest.fail(f"{selector} is out of the keyboard's reach")

        page.goto(f"{address}/jobs/shops")
        tab_to("[type=search]")
        with page.expect_navigation():
            page.keyboard.type("harb\n")
        tab_to("tbody a")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Harbour")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_report_draws_in_a_sandboxed_frame_as_mlflow_shows_it(browser, lived_in, viewport):
    html = (lived_in / ".nightcast" / "jobs" / "shops" / "report.html").read_text(encoding="utf-8")
    with watched_page(browser, viewport, offline=True) as page:
        page.set_content('<iframe sandbox="allow-scripts" style="width:100%;height:95vh;border:0"></iframe>')
        show = "(frame, html) => frame.src = URL.createObjectURL(new Blob([html], {type: 'text/html'}))"
        page.locator("iframe").evaluate(show, html)
        page.frame_locator("iframe").locator("#plotly").wait_for(state="attached")
        report = page.frames[1]
        assert draw_charts(report) >= 6
        assert not scrolls_sideways(report)
        assert MARKUP in report.locator(".panel b").all_text_contents()


def test_a_dropped_file_is_read_settled_and_forecast_behind_a_token(browser, tmp_path):
    token = "0123456789abcdef"
    sales = takings([MARKUP])
    text = pd.concat([sales, sales.tail(1).assign(value=1.0)]).to_csv(index=False)
    login = {"username": "", "password": token}
    with (
        serving(tmp_path, os.environ | {"NIGHTCAST_TOKEN": token}) as address,
        watched_page(browser, PHONE, http_credentials=login) as page,
    ):
        page.goto(address)
        page.get_by_role("main").get_by_role("link", name="Forecast a file").click()
        page.wait_for_load_state()
        carry = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'a.csv')); return d }"
        page.dispatch_event(".drop", "drop", {"dataTransfer": page.evaluate_handle(carry, text)})
        page.get_by_label("Duplicates").select_option("first")
        expect(page.get_by_role("alert")).to_contain_text("duplicates")
        page.get_by_role("button", name="Read it again").click()
        page.get_by_label("Days ahead").fill("5")
        expect(page.get_by_role("rowheader")).to_have_text(MARKUP)
        page.get_by_role("button", name="Forecast").click()
        page.locator("#progress li").first.wait_for()
        with page.expect_download(timeout=120_000) as download:
            page.get_by_role("link", name="Download the forecast").click()
        assert len(pd.read_csv(download.value.path())) == 5
        assert draw_charts(page) == 1
        assert not scrolls_sideways(page)
        page.get_by_role("link", name="Open the report").click()
        page.locator(".trace").first.wait_for(state="attached")


def test_another_site_can_link_to_a_page_and_do_nothing_else(browser, address, lived_in, tmp_path):
    (tmp_path / "index.html").write_text(f'<a href="{address}/jobs/shops">shops</a>')
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        with watched_page(browser) as page:
            page.goto(f"http://localhost:{other.server_port}")
            attempt = "([url, how]) => fetch(url, how).then(() => 'answered', () => 'refused')"
            post = {"method": "POST", "mode": "no-cors", "body": "date,value"}
            assert page.evaluate(attempt, [f"{address}/api/jobs", {}]) == "refused"
            assert page.evaluate(attempt, [f"{address}/api/uploads?name=a.csv", post]) == "refused"
            assert not (lived_in / ".nightcast" / "uploads").exists()
            page.get_by_role("link").click()
            expect(page.locator("h1")).to_have_text("shops")
        other.shutdown()
