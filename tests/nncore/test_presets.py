"""Every system and choice, end to end through the Python interface."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from nightcast import Forecaster
from nncore import updating
from nncore.arrays import to_day
from nncore.errors import DivergenceError, ModelFileError, SettingsError
from nncore.presets import BUDGETS, PARTITIONS, PRESETS
from nncore.settings import Settings
from nncore.table import QUANTILE_COLUMNS

DAYS = pd.date_range("2022-01-01", periods=500)
NOISE = np.random.default_rng(0).normal(size=(len(DAYS), 3))
WAVES = pd.DataFrame(100 + 30 * np.sin(np.arange(len(DAYS)) / 1.6)[:, None] + 2 * NOISE, DAYS, list("abc"))
WALKS = pd.DataFrame(100 * np.exp(0.01 * NOISE.cumsum(axis=0)), DAYS, list("abc"))
CHOICES = [
    *({"preset": preset} for preset in PRESETS),
    *(
        {"trainer": trainer, "hidden": None if trainer in ("perceptron", "delta") else [4]}
        for trainer in BUDGETS
    ),
    {"trainer": "perceptron", "output": "sign"},
    {"trainer": "delta", "output": "step"},
    {"head": "regression", "activation": "tanh"},
    {"hidden": []},
    {"hidden": [5, 3], "activation": "sigmoid", "slope": 2},
    {"preset": "rouble", "scaling": "equalising", "output": "sigmoid"},
    {"preset": "thesis", "head": "classes", "trainer": "bold-driver"},
    {"preset": "forecast", "window": 0, "trainer": "sufficiency-batch"},
]


def fitted(frame, horizon=1, drivers=None, **choices):
    return Forecaster(horizon, kind="price" if frame is WALKS else "flow", **choices).fit(frame, drivers)


@pytest.mark.parametrize("choices", CHOICES, ids=str)
def test_a_system_fits_saves_loads_and_updates(choices, tmp_path):
    forecaster = fitted(WAVES[:-10], 2, epochs=5, **choices)
    forecaster.save(tmp_path / "model.npz")
    loaded = Forecaster.load(tmp_path / "model.npz")
    assert loaded.settings == forecaster.settings
    assert_frame_equal(
        loaded.model.class_probabilities(loaded.data), forecaster.model.class_probabilities(loaded.data)
    )
    table = loaded.update(WAVES).predict()
    assert_frame_equal(table, forecaster.update(WAVES).predict())
    assert (table["origin"] == DAYS[-1]).all()
    assert (np.diff(table[QUANTILE_COLUMNS]) >= 0).all()
    assert_allclose(loaded.model.class_probabilities(loaded.data)["probability"].sum(), 3, rtol=1e-5)


@pytest.mark.parametrize("preset", ["forecast", "rouble", "two-layer"])
def test_a_published_net_learns_a_wave_from_its_window(preset):
    model = fitted(WAVES, preset=preset).model
    assert model.served == "net"
    assert model.record.verification.skill > 0.4


def test_a_preset_that_loses_is_not_served():
    model = fitted(WALKS, preset="two-layer").model
    assert model.record.verification.skill < 0
    assert model.served == model.record.verification.baseline


def test_the_published_shapes():
    drivers = pd.DataFrame(np.random.default_rng(1).normal(size=(len(DAYS), 5)), DAYS, list("vwxyz"))
    assert fitted(WALKS, drivers=drivers, preset="thesis").model.predictor.nets[0].sizes == (6, 9, 1)
    assert fitted(WALKS, preset="rouble").model.predictor.nets[0].sizes == (10, 4, 1)
    assert fitted(WALKS, preset="two-layer").model.predictor.nets[0].sizes[:3] == (10, 16, 16)


def test_the_classical_way_tries_a_grid_on_equal_classes():
    record = fitted(WALKS, preset="classical").model.record
    assert [epoch.neurons for epoch in record.synthesis_epochs] == [4, 8, 16, 32, 64]
    assert [partition.name for partition in record.partitions] == ["equal widths"]


@pytest.mark.parametrize("family", PARTITIONS[1:])
def test_a_family_of_partitions_can_be_chosen(family):
    assert {found.name for found in fitted(WALKS, partition=family, hidden=[]).model.record.partitions} == {
        family
    }


def test_noisier_windows_get_fewer_classes():
    clean, noisy = (
        fitted(frame, preset="forecast", hidden=[], epochs=1) for frame in (WAVES, WAVES + 30 * NOISE)
    )
    assert len(clean.model.predictor.classes) > len(noisy.model.predictor.classes)


def test_a_regressions_intervals_cover_unseen_days_and_widen_with_the_step():
    result = Forecaster(10, kind="price", preset="thesis").backtest(WALKS, DAYS[-60])
    predictor = result.model.predictor
    classes = result.model.class_probabilities(result.data, steps=10).query("series == 'a'")
    widths = (classes["high"] - classes["low"]).groupby(classes["step"]).median()
    assert widths[10] > 1.5 * widths[1]
    assert predictor.nets[0].sizes[-1] == 1
    assert 0.65 < fitted(WAVES, preset="rouble").model.record.verification.scores["net"].coverage_80 < 0.92


def test_a_published_system_does_not_look_ahead():
    changed = WAVES.mul(np.where(DAYS[-30] < DAYS, 3, 1), axis=0)
    first, second = (
        Forecaster(kind="flow", preset="rouble")
        .backtest(frame, DAYS[-60], drivers=frame[["a"]].add_prefix("d"))
        .table
        for frame in (WAVES, changed)
    )
    assert_frame_equal(first[first["origin"] <= DAYS[-30]], second[second["origin"] <= DAYS[-30]])


def test_actualisation_teaches_forecasts_net_the_new_patterns_only(monkeypatch):
    forecaster, seen, windows_of = fitted(WAVES[:-10], preset="forecast"), [], updating.windows_of
    monkeypatch.setattr(updating, "windows_of", lambda *given: seen.append(given[2]) or windows_of(*given))
    before = forecaster.model.predictor.nets[0].weights
    after = forecaster.update(WAVES).model.predictor.nets[0].weights
    assert set(seen[0].day) == {to_day(day) for day in DAYS[-10:]}
    assert 0 < np.abs(after - before).max() < 0.05


@pytest.mark.parametrize("served", ["net", "no change"])
def test_the_likeliest_classes_come_ranked_with_their_ranges(served):
    forecaster = fitted(WAVES, 2, preset="two-layer")
    model, data = replace(forecaster.model, served=served), forecaster.data
    top, everything = model.likeliest(data, 3), model.likeliest(data, 99)
    assert list(top) == ["series", "date", "step", "rank", "low", "high", "probability"]
    assert top["rank"].tolist() == [1, 2, 3] * 6
    by_forecast = everything.groupby(["series", "step"])["probability"]
    assert_allclose(by_forecast.sum(), 1, rtol=1e-5)
    assert_array_equal(top["probability"], by_forecast.nlargest(3))
    table, ranges = model.predict(data), top.groupby(["series", "step"])
    assert (ranges["low"].min().to_numpy() < table["q90"]).all()
    assert (ranges["high"].max().to_numpy() > table["q10"]).all()


def test_a_diverged_net_is_neither_fitted_nor_saved(tmp_path):
    with pytest.raises(DivergenceError, match="backpropagation diverged in epoch 1"):
        fitted(WAVES, preset="rouble", rate=500)
    forecaster = fitted(WAVES, preset="thesis")
    forecaster.model.predictor.nets[0].weights[0] = np.nan
    with pytest.raises(ModelFileError, match="non-finite"):
        forecaster.save(tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"preset": "best"}, "must be default, forecast, thesis"),
        ({"hidden": [1, 2, 3]}, "up to two layer sizes"),
        ({"trainer": "perceptron", "hidden": [3]}, "without a hidden layer"),
        ({"trainer": "perceptron", "head": "regression"}, "needs the head classes"),
        ({"output": "step"}, "has no gradient"),
        ({"head": "regression", "output": "softmax"}, "linear or sigmoid"),
        ({"trainer": "sufficiency", "head": "regression"}, "needs the head classes"),
        ({"trainer": "levenberg-marquardt", "head": "classes", "output": "softmax"}, "needs a squared error"),
    ],
)
def test_bad_choices_are_refused_at_once(choices, message):
    with pytest.raises(SettingsError, match=message):
        Settings(**choices)
