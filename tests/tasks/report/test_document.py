import base64
import gzip
import json
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from nncore.backtest import backtest
from nncore.dataset import Dataset
from nncore.settings import Settings
from nncore.stages import synthesise
from tasks.report.document import render_report
from tasks.report.verdict import verdict
from tests.support.workstation import DAYS, MARKUP, NAMES, takings


@pytest.fixture(scope="module")
def data():
    return Dataset.from_tables(takings())


@pytest.fixture(scope="module")
def model(data):
    return synthesise(data, Settings(horizon=14))


def panel_names(html):
    return [unescape(name) for name in re.findall("<summary><span><b>(.*?)</b>", html)]


def drawn(html, name):
    """The y values of every trace of that name, as the browser unpacks them."""
    packed = re.search('id="figures">(.*?)<', html)[1]
    figures = json.loads(gzip.decompress(base64.b64decode(packed)))["figures"]
    found = [trace["y"] for figure in figures for trace in figure["data"] if trace.get("name") == name]
    return [np.frombuffer(base64.b64decode(y["bdata"]), y["dtype"]) for y in found]


def test_it_opens_with_the_verdict_and_draws_the_forecast(model, data):
    table = model.predict(data)
    html = render_report("Shops", model, data, table, {})
    assert html.index(verdict(model.record.verification, model.served)) < html.index("<h2>")
    assert sorted(panel_names(html)) == sorted(NAMES)
    for name, medians in zip(panel_names(html), drawn(html, "Forecast"), strict=True):
        assert medians == pytest.approx(table["q50"][table["series"] == name].to_numpy(), rel=1e-6)
    for heading in (
        "Class probabilities",
        "Calibration",
        "Candidate samples",
        "Neurons",
        "Learning",
        "Inputs",
    ):
        assert heading in html
    assert re.findall(r'(?:src|href)="(?!data:)', html) == []


def test_users_text_stays_text(model, data):
    html = render_report(MARKUP, model, data, model.predict(data), {MARKUP: MARKUP})
    assert "<img" not in html
    assert html.count("</script>") == 3


def test_series_that_need_attention_come_first(model, data):
    skills = dict.fromkeys(NAMES, 0.1) | {"Harbour": -0.3}
    record = replace(model.record, verification=replace(model.record.verification, skill_by_series=skills))
    html = render_report(
        "", replace(model, record=record), data, model.predict(data), {"Main Street": "late"}
    )
    assert panel_names(html)[:2] == ["Main Street", "Harbour"]


def test_a_rival_that_beats_the_baseline_is_not_hidden(model, data):
    tested = model.record.verification
    losses = {"net": 0.9, tested.baseline: 1.0, "GJR-GARCH": 0.8}
    scores = {name: replace(tested.scores["net"], pinball=loss) for name, loss in losses.items()}
    record = replace(model.record, verification=replace(tested, scores=scores))
    html = render_report("", replace(model, record=record), data, model.predict(data), {})
    assert "GJR-GARCH did better than that baseline. Against it, the net's skill is -12.5%" in html


@pytest.mark.parametrize("count", [500, 5000])
def test_it_stays_under_5_mb(model, count):
    names = [f"A shop with a rather long name, number {number}" for number in range(count)]
    many = Dataset.from_tables(takings(names, DAYS[-90:]))
    problems = {f"{name} (closed)": "too little history: 9 values, and 14 is the least" for name in names}
    html = render_report("Many", model, many, model.predict(many), problems | {names[-1]: "late"})
    assert len(html.encode()) < 5_000_000
    assert panel_names(html)[0] == names[-1]


def test_a_backtest_shows_its_own_verdict_and_outcomes(data):
    tested = backtest(data, Settings(horizon=7), DAYS[-43].date())
    html = render_report("Shops", tested.model, data, tested.table, {}, tested)
    assert verdict(tested.verification, tested.model.served) in html
    shown = np.concatenate(drawn(html, "Outcome") + drawn(html, "Outside 80%"))
    assert np.sort(shown) == pytest.approx(np.sort(tested.actual), rel=1e-6)
