from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.support.fake_yahoo import random_closes
from tests.support.fake_yahoo import yahoo as yahoo
from tests.support.jobs import fetch_job, fetch_symbols, values_of

CLOSES = random_closes(120)
DAYS = CLOSES.index


def times(rows, factor, values=CLOSES):
    changed = values.copy()
    changed.iloc[rows] *= factor
    return changed


@pytest.fixture
def night(yahoo, tmp_path):
    def run(closes, options=None, **details):
        yahoo.list("A", closes, **details)
        yahoo.list("B", CLOSES[-3:])
        return fetch_symbols(tmp_path, "A", "B", **options or {})

    return run


@pytest.mark.parametrize(
    ("now", "details", "last"),
    [
        ("2024-06-28 12:00-04:00", {}, "2024-06-27"),
        ("2024-06-28 16:10-04:00", {}, "2024-06-27"),
        ("2024-06-28 16:31-04:00", {}, "2024-06-28"),
        ("2024-06-28 08:00+00:00", {"zone": "Asia/Tokyo", "hours": ("09:00:00", "15:00:00")}, "2024-06-28"),
        (
            "2024-06-28 22:00+01:00",
            {"zone": "Europe/London", "hours": ("00:00:00", "23:59:00")},
            "2024-06-27",
        ),
        (
            "2024-06-29 01:00+01:00",
            {"zone": "Europe/London", "hours": ("00:00:00", "23:59:00")},
            "2024-06-28",
        ),
    ],
)
def test_only_finished_days_are_stored_on_the_exchanges_dates(night, tmp_path, now, details, last):
    night(CLOSES, {"now": datetime.fromisoformat(now)}, **details)
    table = pd.read_parquet(tmp_path / "state/data/source/current.parquet")
    assert table[table["series"] == "A"].set_index("date")["value"].to_dict() == CLOSES[:last].to_dict()


def test_empty_closes_wait_until_yahoo_fills_them(night):
    assert len(values_of(night(times([50, -1], np.nan, times([60], 0))), "A")) == len(CLOSES) - 3
    assert values_of(night(CLOSES), "A").tolist() == CLOSES.tolist()


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (CLOSES * np.nan, "no closes"),
        (CLOSES[:-9], "ends on"),
        (CLOSES[-2:], ""),
        (CLOSES.drop(DAYS[-3]), ""),
    ],
)
def test_a_poor_reply_never_replaces_history(night, reply, reason):
    night(CLOSES)
    fetched = night(reply)
    assert fetched.revision == 1
    assert values_of(fetched, "A").tolist() == CLOSES.tolist()
    assert reason in fetched.problems.get("A", "")


def test_noise_is_no_restatement(night):
    night(CLOSES)
    noisy = CLOSES * (1 + np.random.default_rng(0).uniform(-2e-5, 2e-5, len(CLOSES)))
    assert night(CLOSES, adjusted=noisy).revision == 1


def test_a_split_and_a_dividend_make_no_jump_and_end_in_the_quoted_price(night, tmp_path):
    first = night(CLOSES[:-2])
    quoted = times(slice(-1, None), 0.98) / 4
    events = {"splits": {DAYS[-2]: 4}, "dividends": {DAYS[-1]: 0.02 * quoted.iloc[-2]}}
    fetched = night(quoted[10:], adjusted=(CLOSES * 0.98 / 4)[10:], **events)
    assert_allclose(values_of(fetched, "A"), CLOSES * 0.98 / 4)
    assert values_of(fetched, "A").iloc[-1] == quoted.iloc[-1]
    assert len(pd.read_parquet(max(tmp_path.glob("state/data/source/revisions/*")))) == 2
    assert fetch_symbols(tmp_path, "A", "B", revision=first.revision).data.digest() == first.data.digest()


@pytest.mark.parametrize("adjusted", [None, -CLOSES, times([7], np.nan), times([7], 100)])
def test_a_missing_or_absurd_dividend_adjustment_is_made_from_the_payout(night, adjusted):
    fetched = night(CLOSES, adjusted=adjusted, dividends={DAYS[80]: 0.03 * CLOSES.iloc[79]})
    assert_allclose(values_of(fetched, "A"), times(slice(80), 0.97))


def test_a_dividend_in_the_wrong_unit_makes_no_jump(night):
    fetched = night(CLOSES, adjusted=times(slice(80), 0.4), dividends={DAYS[80]: 0.6 * CLOSES.iloc[79]})
    assert_allclose(values_of(fetched, "A"), CLOSES)


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize("rows", [[40], [-1], slice(70), slice(30, 50), slice(20, None)])
def test_unit_errors_are_repaired(night, rows, factor):
    fetched = night(times(rows, factor), quote=CLOSES.iloc[-1])
    assert_allclose(values_of(fetched, "A"), CLOSES)
    assert "100x" in fetched.notes[0]


def test_a_last_close_in_the_wrong_unit_does_not_rescale_history(night):
    night(CLOSES[:-1])
    assert_allclose(values_of(night(times([-1], 0.01)), "A"), CLOSES)


@pytest.mark.parametrize("ratio", [1.5, 2, 10, 0.1])
@pytest.mark.parametrize(("rows", "power"), [(slice(90), 1), (slice(90), -1), (slice(85), 1), ([88], 1)])
def test_listed_splits_that_are_missed_doubled_or_misplaced_are_repaired(night, ratio, rows, power):
    assert_allclose(values_of(night(times(rows, ratio**power), splits={DAYS[90]: ratio}), "A"), CLOSES)


def test_a_lost_adjustment_does_not_overwrite_good_history(night):
    night(CLOSES[:-1])
    fetched = night(times(slice(60), 1.5))
    assert_allclose(values_of(fetched, "A"), CLOSES)
    assert "did not show before" in fetched.notes[0]


def test_an_unlisted_split_is_held_out_until_yahoo_corrects_it(night):
    night(CLOSES[:-2])
    fetched = night(times(slice(-2, None), 1 / 3))
    assert fetched.data.names == ("B",)
    assert "size of a split" in fetched.problems["A"]
    assert_allclose(values_of(night(CLOSES / 3), "A"), CLOSES / 3)


def test_an_unlisted_split_that_volume_confirms_is_repaired(night):
    fetched = night(times(slice(60), 4), volume=np.where(np.arange(120) < 60, 1000, 4000))
    assert_allclose(values_of(fetched, "A"), CLOSES)


@pytest.mark.parametrize(("left", "surge"), [(0.6, 1), (0.4, 1), (0.5, 8), (0.1, 40), (0.01, 300)])
@pytest.mark.parametrize("day", [60, 119])
def test_a_real_crash_stays(night, left, surge, day):
    crashed = times(slice(day, None), left)
    fetched = night(crashed, volume=np.where(np.arange(120) == day, 1000 * surge, 1000))
    assert fetched.problems == {}
    assert values_of(fetched, "A").tolist() == crashed.tolist()


def test_a_future_may_close_below_zero(night):
    oil = times([70], -0.4)
    assert values_of(night(oil, instrument="FUTURE"), "A").tolist() == oil.tolist()


def test_a_failed_driver_is_reported_and_the_job_goes_on(yahoo, tmp_path):
    yahoo.list("M&M.NS", CLOSES)
    yahoo.list("^DJI", CLOSES)
    fetched = fetch_job(
        tmp_path,
        'source = { type = "yahoo", symbols = "m&m.ns" }\n'
        'drivers = { type = "yahoo", symbols = ["^DJI", "X"] }',
    )
    assert fetched.data.drivers.names == ("^DJI",)
    assert list(fetched.problems) == ["X (drivers)"]
