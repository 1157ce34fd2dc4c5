import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nightcast import Forecaster
from nncore.errors import ModelFileError
from nncore.inputs.starting_net import shipped_starting_net
from nncore.model_files import FORMAT_VERSION, load_model, save_model
from nncore.settings import KINDS
from tests.support.series import OF_KIND, assert_sound, days_of, driven, long, sales

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(scope="module")
def fitted():
    return Forecaster(2).fit(*driven())


@pytest.fixture
def saved(fitted, tmp_path):
    fitted.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_copy_predicts_and_updates_alike(kind, tmp_path):
    series = OF_KIND[kind](2).add_prefix('"dict": ü/')
    first = Forecaster(3, country="DE").fit(series.iloc[:-5])
    first.save(tmp_path / "model")
    second = Forecaster.load(str(tmp_path / "model"))
    assert (second.settings, second.model.record) == (first.settings, first.model.record)
    pd.testing.assert_frame_equal(second.predict(), first.predict(), check_exact=True)
    pd.testing.assert_frame_equal(
        second.update(series).predict(), first.update(series).predict(), check_exact=True
    )


def test_a_model_carries_its_drivers(fitted, saved):
    model = load_model(saved)
    pd.testing.assert_frame_equal(model.predict(model.dataset(long(driven()[0]))), fitted.predict())


def test_the_file_is_plain_arrays_and_versioned_json(saved):
    with np.load(saved, allow_pickle=False) as archive:
        assert json.loads(archive["model.json"])["format_version"] == FORMAT_VERSION
        assert all(archive[name].dtype.kind in "fiub" for name in archive if name != "model.json")


@pytest.mark.parametrize(("version", "kind"), [*((1, kind) for kind in KINDS), (2, "flow")])
def test_a_released_model_forecasts_as_it_did_and_takes_in_new_days(version, kind, tmp_path):
    """The files and their forecasts were made by releases 0.1.0 and 0.2.0."""
    forecaster = Forecaster.load(RELEASED / f"format-{version}-{kind}.npz")
    then = pd.read_csv(RELEASED / f"format-{version}-forecasts.csv").query("kind == @kind")
    table = forecaster.predict()
    assert days_of(table) == list(then["date"])
    np.testing.assert_allclose(
        table[["q01", "q50", "q90"]], then[["q01", "q50", "q90"]], rtol=1e-4, atol=1e-4
    )

    next_day = table.query("step == 1").assign(value=table["q50"])[["series", "date", "value"]]
    forecaster.update(next_day).save(tmp_path / "saved again.npz")
    later = Forecaster.load(tmp_path / "saved again.npz").predict()
    assert_sound(later)
    assert (later["origin"] > table["origin"]).all()
    pd.testing.assert_frame_equal(later, forecaster.predict())


def test_a_model_keeps_its_own_starting_net(tmp_path, monkeypatch):
    first = Forecaster(3, kind="flow").fit(sales())
    first.save(tmp_path / "model.npz")
    table = first.predict()
    network = shipped_starting_net().network
    monkeypatch.setitem(vars(network), "weights", np.zeros_like(network.weights))
    pd.testing.assert_frame_equal(Forecaster.load(tmp_path / "model.npz").predict(), table)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "later.npz", "w") as archive:
        archive.writestr("model.json", json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(ModelFileError, match="upgrade"):
        load_model(tmp_path / "later.npz")


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_cut_file_is_named_as_damaged(saved, share):
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(ModelFileError, match=r"model\.npz is damaged"):
        Forecaster.load(saved)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelFileError, match="no model file"):
        Forecaster.load(tmp_path / "absent.npz")


def test_non_finite_weights_are_never_saved(fitted, tmp_path):
    net = fitted.model.predictor.nets[0].copy()
    net.weights[0] = np.nan
    broken = replace(fitted.model, predictor=replace(fitted.model.predictor, nets=(net,)))
    with pytest.raises(ModelFileError, match="non-finite"):
        save_model(broken, tmp_path / "model.npz")
    assert list(tmp_path.iterdir()) == []
