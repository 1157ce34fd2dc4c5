import numpy as np
import pandas as pd
import pytest

from nncore.panel import Panel


def random_values(rng, names):
    days = pd.date_range("1969-12-25", periods=15)
    return {(name, day): rng.random() for name in names for day in days if rng.random() < 0.5}


def panel_of(values):
    rows = [(name, day, value) for (name, day), value in values.items()]
    return Panel.from_table(pd.DataFrame(rows, columns=["series", "date", "value"]))


@pytest.mark.parametrize(("own", "given"), [("bd", "abe"), ("ab", "ab"), ("", "a"), ("a", "")])
def test_a_merge_keeps_every_day_and_the_newer_value(own, given):
    rng = np.random.default_rng(0)
    older, newer = random_values(rng, own), random_values(rng, given)
    first = panel_of(older)
    pd.testing.assert_frame_equal(first.merged(panel_of(newer)).table(), panel_of(older | newer).table())
    pd.testing.assert_frame_equal(first.table(), panel_of(older).table())
