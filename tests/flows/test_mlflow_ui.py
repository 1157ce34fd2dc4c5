"""MLflow's own pages, started by the command that a run prints."""

import pytest
from playwright.sync_api import expect

from storage.tracking.address import nights_link, run_link, ui_command
from tests.support.browser import chromium, draw_charts
from tests.support.services import BIN, free_port, serving

pytestmark = pytest.mark.slow


def test_runs_compare_in_columns_and_the_report_shows(first_night, monkeypatch):
    port, tracking = free_port(), first_night.state.tracking
    address = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("NIGHTCAST_MLFLOW_UI", address)
    command = f"{ui_command(first_night.home, str(BIN / 'mlflow'))} --port {port}"
    with serving(command, f"{address}/health", shell=True, cwd=first_night.root), chromium() as browser:
        page = browser.new_page(viewport={"width": 2600, "height": 1000})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith((address, "blob:")), lambda route: route.abort())
        page.goto(nights_link(tracking.experiment_id))
        skill = page.locator('[role="gridcell"][col-id="metrics.`skill`"]')
        assert float(skill.inner_text()) == pytest.approx(first_night.state.champion.verified_skill)
        expect(page.get_by_role("gridcell", name="completed")).to_be_visible()

        page.goto(run_link(tracking.experiment_id, tracking.run_id))
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html", exact=True).click()
        report = page.frame_locator('iframe[src^="blob:"]')
        report.locator("#plotly").wait_for(state="attached")
        assert "unseen days" in report.locator(".verdict").inner_text()
        assert draw_charts(report) >= 6
