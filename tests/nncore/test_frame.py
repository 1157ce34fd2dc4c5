import numpy as np

from nncore.frame import Frame
from nncore.table import QUANTILE_COLUMNS
from tests.support.series import forecast, sales


def frame_with(whole):
    one, zero = np.ones(len(whole)), np.zeros(len(whole))
    return Frame(1.0, zero, one, zero, zero, zero, np.array(whole))


def test_quantiles_drawn_to_whole_numbers_keep_their_order_and_their_side():
    targets = np.linspace(0, 4, 401)[None]
    values = frame_with([0, 0.5, 0.99]).to_values(targets)
    np.testing.assert_allclose(values[0], targets[0])
    assert (np.diff(values) > 0).all() and (np.floor(values) == np.floor(targets)).all()
    np.testing.assert_allclose(
        (np.abs(values - values.round()) < 0.006).mean(axis=1), [0, 0.5, 0.99], atol=0.03
    )


def test_counts_are_forecast_as_whole_numbers_and_amounts_are_not():
    series = sales(2, level=4)
    series["shop1"] *= 1.37
    quantiles = forecast(series, 14).set_index("series")[QUANTILE_COLUMNS]
    is_whole = ((quantiles - quantiles.round()).abs() < 0.01).mean(axis=1).groupby("series").mean()
    assert is_whole["shop0"] > 0.95 and is_whole["shop1"] < 0.3
