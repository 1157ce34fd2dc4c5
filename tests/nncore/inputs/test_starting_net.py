from dataclasses import replace

import numpy as np
import pytest

from nncore.censoring import uncensored
from nncore.dataset import Dataset
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import Use
from nncore.inputs.starting_net import TOTALS
from nncore.rows import sliding_rows
from tests.support.series import long, sales

RECIPE = Recipe.of("flow")


def sample(series, horizon, patterns):
    data = Dataset.from_tables(long(series))
    return data, sliding_rows(data.series, horizon, patterns, np.random.default_rng(0))


def test_the_groups_add_up_to_the_weighted_columns():
    """Enough rows for several blocks, on two threads."""
    (data, rows), net = sample(sales(12, 800), 28, 30_000), RECIPE.starting_net
    columns = replace(RECIPE, starting_net=None).sheet(data, rows).matrix(net.keys)
    weights = net.network.outputs(net.inputs(columns)).T
    terms, sheet = weights * columns[: len(weights)], RECIPE.sheet(data, rows)
    for use, own in ((Use.LOCATION, terms[: net.moving]), (Use.SPREAD, terms[net.moving :])):
        np.testing.assert_allclose(sheet.columns[TOTALS[use]], own.sum(axis=0), atol=1e-4)
        np.testing.assert_allclose(
            sheet.matrix(tuple(sheet.starts[use])).sum(axis=0), own.sum(axis=0), atol=1e-4
        )


@pytest.mark.parametrize("level", [0.2, 100])
@pytest.mark.parametrize("horizon", [28, 365])
def test_no_input_depends_on_a_day_after_its_origin(horizon, level):
    series = sales(3, 1200, level=level)
    data, rows = sample(series, horizon, 20_000)
    last = series.index[-400]
    rows = rows[(rows.origin <= data.last_day - 399) & (rows.day > data.last_day - 399)]
    whole, cut = (RECIPE.sheet(given, rows) for given in (data, data.until(last.date())))
    for column, values in whole.columns.items():
        np.testing.assert_allclose(values, cut.columns[column], atol=2e-3, err_msg=column.key)


def test_only_zeros_are_redrawn_and_they_stay_under_a_sale():
    data, rows = sample(sales(3, 600, level=0.4), 7, 5000)
    outcomes = rows.outcomes(data.series)
    taught = uncensored(RECIPE.sheet(data, rows), rows, outcomes)
    np.testing.assert_array_equal(taught[outcomes > 0], outcomes[outcomes > 0])
    assert taught[outcomes == 0].max() <= 0.5 + 1e-6 and (taught[outcomes == 0] < 0).mean() > 0.3
