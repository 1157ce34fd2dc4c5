import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from nncore.comparison import chosen_systems, on_one_baseline, ranking, try_system
from nncore.dataset import Dataset
from nncore.errors import SettingsError
from nncore.presets import PRESETS
from nncore.settings import Settings


def test_presets_enter_as_published_beside_the_jobs_own_choices():
    assert list(chosen_systems(Settings(), [], [])) == list(PRESETS)
    systems = chosen_systems(Settings(horizon=3, hidden=(5,)), ["thesis"], [])
    assert systems == {
        "job": Settings(horizon=3, hidden=(5,)),
        "thesis": Settings(horizon=3, preset="thesis"),
    }


def test_trainers_enter_on_the_jobs_net_without_its_rate():
    settings = Settings(hidden=(5,), rate=0.001)
    systems = chosen_systems(settings, [], ["all"])
    assert systems["adamw"] == settings
    assert (systems["bold-driver"].hidden, systems["bold-driver"].rate) == ((5,), None)
    assert "perceptron" not in systems
    with pytest.raises(SettingsError, match="without a hidden layer"):
        chosen_systems(settings, [], ["perceptron"])


def test_systems_sit_one_exam_against_one_baseline():
    days = pd.date_range("2022-01-01", periods=400)
    values = 100 + 20 * (days.day_of_week == 5) + np.random.default_rng(0).normal(size=400)
    old = pd.DataFrame({"series": "old", "date": days, "value": values})
    data = Dataset.from_tables(pd.concat([old, old[-20:].assign(series="young")]))
    systems = chosen_systems(Settings(horizon=3, kind="flow"), ["thesis", "default"], [])
    trials = on_one_baseline({name: try_system(data, system, "young") for name, system in systems.items()})
    assert_array_equal(trials["thesis"].exam.actual, trials["default"].exam.actual)
    assert_array_equal(trials["thesis"].forecasts["actual"], values[-19:])
    table = ranking(trials, dict.fromkeys(trials, 1.0))
    assert table["system"].tolist() == ["default", "thesis"]
    assert table.loc[2, "verdict"] == "loses"
    baseline_losses = table["pinball"] / (1 - table["skill"])
    assert baseline_losses[1] == pytest.approx(baseline_losses[2])
