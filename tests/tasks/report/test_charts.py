import numpy as np
import pandas as pd
import pytest

from nncore.record import InputWorth
from tasks.report import charts, diagnostics
from tasks.report.markup import amount, likely_range, percent

QUANTILES = {"q01": 0.0, "q10": 1.0, "q50": 2.0, "q90": 3.0, "q99": 4.0}


def traces(figure):
    return {trace.get("name"): trace for trace in figure["data"]}


def test_outcomes_show_the_last_forecast_of_each_day_and_mark_the_misses():
    dates = pd.to_datetime(["2024-01-02", "2024-01-02", "2024-01-01", "2024-01-03"])
    past = pd.DataFrame({"date": dates, "step": [2, 1, 1, 1], "actual": [9, 9, 2.5, np.nan], **QUANTILES})
    drawn = traces(charts.outcomes(charts.columns_of(past.assign(q50=[2.2, 2.1, 2.0, 2.3]))))
    assert drawn["Forecast"]["y"].tolist() == [2.0, 2.1]
    assert drawn["Outcome"]["y"].tolist() == [2.5]
    assert drawn["Outside 80%"]["y"].tolist() == [9]


def test_a_class_bars_area_is_its_probability():
    classes = {"low": np.array([0.0, 1]), "high": np.array([1.0, 5]), "probability": np.array([0.6, 0.4])}
    [bars] = charts.class_chances(classes, 1.0)["data"]
    assert bars["y"] * bars["width"] == pytest.approx([0.6, 0.4])


def test_classes_piled_at_zero_keep_their_chance_and_flatten_no_other_bar():
    edges = np.array([0, 0, 0.001, 2, 5, 10, 140])
    chances = np.array([0.1, 0.1, 0.3, 0.3, 0.199, 0.001])
    figure = charts.class_chances({"low": edges[:-1], "high": edges[1:], "probability": chances}, 2.0)
    [bars] = figure["data"]
    assert bars["y"] * bars["width"] == pytest.approx([0.5, 0.3, 0.199, 0.001])
    assert figure["layout"]["xaxis"]["range"][1] < 11


def test_a_certain_value_has_no_class_chart():
    assert (
        charts.class_chances({"low": np.zeros(2), "high": np.zeros(2), "probability": np.ones(2) / 2}, 0)
        is None
    )


def test_the_python_figure_has_a_panel_a_series_titled_in_plain_text():
    names = ["<b>a</b>", "b"]
    history = pd.DataFrame({"series": names, "date": pd.Timestamp("2024-01-01"), "value": [1.5, 2.5]})
    forecast = pd.DataFrame({"series": names, "date": pd.Timestamp("2024-01-02"), **QUANTILES})
    figure = charts.fan_chart(history, forecast)
    assert [title.text for title in figure.layout.annotations] == ["&lt;b&gt;a&lt;/b&gt;", "b"]
    assert [list(trace.y) for trace in figure.select_traces({"name": "80% range"})] == [[1.5, 3], [2.5, 3]]


def test_a_drivers_name_is_not_markup():
    [bars] = diagnostics.input_worth([InputWorth('<a href="x">oil</a>', True, 0.01, False)])["data"]
    assert bars["y"][0].startswith('&lt;a href="x"&gt;oil&lt;/a&gt; (driver), dropped')


def test_numbers_are_readable_at_any_size():
    values = [1234567.8, 153.456, 1.08234, -0.00012345, 0, float("nan"), None]
    assert list(map(amount, values)) == ["1,234,568", "153.46", "1.0823", "-0.00012345", "0", *"\u2013\u2013"]
    assert likely_range({"q10": 0.00083168, "q90": 11.78}) == "0.001 \u2013 11.780"
    assert percent(-0.0001, 1, signed=True) == "+0.0%"
