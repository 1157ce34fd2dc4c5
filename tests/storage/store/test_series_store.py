import json
import shutil
import subprocess
import sys
import time

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.store import StoreError
from tests.support.store import TableStore

DAYS = pd.date_range("2020-01-01", periods=400)
PRICES = 100 + np.random.default_rng(0).normal(size=400).cumsum()


def table(**series):
    parts = [pd.DataFrame({"series": name, "date": DAYS[: len(v)], "value": v}) for name, v in series.items()]
    return pd.concat(parts, ignore_index=True)


def cells(frame):
    return {(name, pd.Timestamp(day)): value for name, day, value in frame.itertuples(index=False)}


def three_nights(folder):
    nights = [table(a=PRICES[:300], b=PRICES[:50]), table(a=PRICES[:301] / 4, b=PRICES[:50])]
    nights.append(table(a=PRICES[:302] / 4, b=PRICES[:51]))
    for night in nights:
        assert TableStore(folder).add(night)
    return [cells(night) for night in nights]


def revisions(folder):
    return sorted(folder.glob("revisions/*.parquet"))


def test_pandas_and_duckdb_read_it_after_a_move(tmp_path):
    nights = three_nights(tmp_path / "here")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert cells(pd.read_parquet(moved / "current.parquet")) == nights[-1]
    assert cells(duckdb.read_parquet(str(moved / "current.parquet")).df()) == nights[-1]
    assert [cells(TableStore(moved).read(revision=n)) for n in (1, 2, 3)] == nights


def test_revisions_hold_only_what_changed(tmp_path):
    three_nights(tmp_path)
    assert not TableStore(tmp_path).add(table(a=PRICES[:302] / 4).sample(frac=1, random_state=0))
    assert [len(pd.read_parquet(path)) for path in revisions(tmp_path)] == [350, 1, 2]


def test_the_smallest_correction_counts(tmp_path):
    TableStore(tmp_path).add(table(a=[1e10, 0, -5]))
    assert TableStore(tmp_path).add(table(a=[1e10 + 0.01, 0, -5]))


ROWS = st.dictionaries(st.tuples(st.sampled_from("ab"), st.integers(0, 8)), st.integers(-3, 9), min_size=1)


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(st.tuples(ROWS, st.sampled_from([1, 0.98, 1 / 3])), min_size=2, max_size=4))
def test_every_revision_comes_back_to_the_bit(tmp_path_factory, nights):
    folder, seen, sent = tmp_path_factory.mktemp("store"), {}, {}
    for rows, factor in nights:
        sent = {key: value * factor for key, value in sent.items()}
        sent |= {(name, DAYS[day]): float(value) for (name, day), value in rows.items()}
        store = TableStore(folder)
        store.add(pd.DataFrame([(*key, v) for key, v in sent.items()], columns=["series", "date", "value"]))
        seen[store.revision] = cells(store.read())
        assert seen[store.revision] == pytest.approx(sent, rel=1e-13)
    assert {number: cells(TableStore(folder).read(number)) for number in seen} == seen


def truncate(path):
    path.write_bytes(path.read_bytes()[:200])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [truncate, flip_a_bit, lambda path: path.write_bytes(b"")])
def test_damaged_current_data_is_rebuilt_from_the_log(tmp_path, damage):
    nights = three_nights(tmp_path)
    damage(tmp_path / "current.parquet")
    store = TableStore(tmp_path)
    assert cells(store.read()) == cells(pd.read_parquet(tmp_path / "current.parquet")) == nights[-1]
    assert "set aside" in store.repairs[0]
    assert (tmp_path / "current.parquet.damaged").exists()


@pytest.mark.parametrize("damage", [truncate, flip_a_bit, lambda path: path.unlink()])
@pytest.mark.parametrize("index", [0, 1, 2])
def test_a_lost_revision_is_refused_and_later_ones_work(tmp_path, damage, index):
    three_nights(tmp_path)
    damage(revisions(tmp_path)[index])
    assert TableStore(tmp_path).add(table(a=PRICES[:303] / 4))
    store = TableStore(tmp_path)
    assert (store.revision, len(store.read())) == (4, 303 + 51)
    assert cells(store.read(4)) == cells(store.read())
    with pytest.raises(StoreError, match="cannot be rebuilt"):
        store.read(index + 1)


def test_with_every_file_damaged_the_source_rebuilds_it(tmp_path):
    nights = three_nights(tmp_path)
    for path in tmp_path.rglob("*.parquet"):
        truncate(path)
    TableStore(tmp_path).add(table(a=PRICES[:302] / 4, b=PRICES[:51]))
    assert cells(TableStore(tmp_path).read(4)) == nights[-1]


def test_death_between_the_two_writes_loses_nothing(tmp_path):
    three_nights(tmp_path)
    shutil.copy(tmp_path / "current.parquet", tmp_path / "before")
    TableStore(tmp_path).add(table(c=[1.0]))
    shutil.copy(tmp_path / "before", tmp_path / "current.parquet")
    store = TableStore(tmp_path)
    assert not store.add(table(c=[1.0]))
    assert (store.revision, store.repairs, len(store.read())) == (4, [], 354)


def test_a_later_format_is_refused_and_left_alone(tmp_path):
    three_nights(tmp_path)
    path = tmp_path / "current.parquet"
    pq.write_table(
        pq.read_table(path).replace_schema_metadata({"nightcast": json.dumps({"format": 2})}), path
    )
    with pytest.raises(StoreError, match="Upgrade"):
        TableStore(tmp_path).add(table(c=[1.0]))
    assert path.exists()


def test_old_revisions_can_be_forgotten_once_a_full_copy_follows(tmp_path):
    random = np.random.default_rng(0)
    for _ in range(5):
        TableStore(tmp_path).add(table(**{f"s{n}": random.random(400) for n in range(170)}))
    kept = cells(TableStore(tmp_path).read(4))
    TableStore(tmp_path).forget_before(4)
    assert len(revisions(tmp_path)) == 2
    assert cells(TableStore(tmp_path).read(4)) == kept
    with pytest.raises(StoreError):
        TableStore(tmp_path).read(2)


WRITER = """
import pathlib, sys, numpy as np, pandas as pd
from tests.support.store import TableStore
while True:
    store = TableStore(pathlib.Path(sys.argv[1]))
    n = store.revision + 1
    days = pd.date_range("2000", periods=n)
    store.add(pd.DataFrame({"series": "a", "date": days, "value": np.arange(n) + n}))
    print(flush=True)
"""


@pytest.mark.slow
def test_sigkill_at_any_moment_leaves_a_whole_revision(tmp_path):
    for delay in np.linspace(0, 0.04, 15):
        with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            time.sleep(delay)
            writer.kill()
        store = TableStore(tmp_path)
        n = store.revision
        assert store.read()["value"].tolist() == store.read(n)["value"].tolist() == list(range(n, 2 * n))
        assert store.repairs == []
