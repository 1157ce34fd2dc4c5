"""Every forecast issued, unchanged, and what then happened."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nncore.arrays import Floats, Ints, Mask, to_date
from nncore.dataset import Dataset
from nncore.monitoring import BASELINE_COLUMNS, SCORE_COLUMNS, WINDOW, score_days
from nncore.panel import Panel
from nncore.table import FORECAST_COLUMNS
from storage.dated_files import DamagedFileError, DatedFiles, read_parquet, write_parquet
from storage.outcomes import anchors, day_numbers, positions, rescalings, series_numbers

KEY = ["series", "origin", "step"]
DAY = ["series", "date"]
EXPORT_COLUMNS = [*FORECAST_COLUMNS, "actual", "version", "served", "night", "spread", *BASELINE_COLUMNS]
_NO_DAYS = pd.DataFrame(columns=[*DAY, "value", *SCORE_COLUMNS], dtype=float).astype({"date": "M8[us]"})


@dataclass(frozen=True)
class Review:
    """The outcomes that arrived or were corrected tonight, and the latest scores of each series by day."""

    outcomes: pd.DataFrame
    days: pd.DataFrame
    absent_days: pd.DataFrame  # of series that have no data tonight, kept for their return


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.latest_path = folder / "latest.parquet"
        self.scores_path = folder / "scores.parquet"
        self._issued = DatedFiles(folder, "ledger")
        self._outcomes = DatedFiles(folder, "outcomes")
        self._reissues = DatedFiles(folder, "reissues")

    def latest(self) -> pd.DataFrame:
        """The last night's forecast table; empty before the first night."""
        if not self.latest_path.exists():
            return pd.DataFrame(columns=FORECAST_COLUMNS)
        return pd.DataFrame(read_parquet(self.latest_path).to_pandas())

    def recent(self) -> pd.DataFrame:
        """Each series' latest values as the last night saw them: `series, date, value`."""
        return pd.DataFrame(read_parquet(self.scores_path, [*DAY, "value"]).to_pandas())

    def set_latest(self, table: pd.DataFrame) -> None:
        write_parquet(table[FORECAST_COLUMNS], self.latest_path)

    def read(self, series: str | None = None, since: pd.Timestamp | None = None) -> pd.DataFrame:
        """Issued forecasts with their `actual` (NaN until known) and model `version`."""
        names = None if series is None else [series]
        issued = self._issued.read(since, names)
        if issued is None:
            return pd.DataFrame(columns=EXPORT_COLUMNS)
        outcomes = self._outcomes.read(since, names)
        if outcomes is None:
            issued["actual"] = np.nan
        else:
            newest = outcomes.drop_duplicates(KEY, keep="last")[[*KEY, "actual"]]
            issued = issued.merge(newest, on=KEY, how="left")
        return issued[EXPORT_COLUMNS].sort_values(KEY, ignore_index=True)

    def last_night(self) -> int:
        return max(files.last_night() for files in (self._issued, self._outcomes, self._reissues))

    def review(self, data: Dataset) -> Review:
        """Score the days of `data` that are new or differ from when they were last scored.

        Only the files that cover those days are read, so the cost does not grow with the ledger's age.
        """
        panel, known = data.series, self._scored_days()
        series, days = series_numbers(panel, known["series"]), day_numbers(known["date"])
        found = positions(panel, series, days)
        standing = (found >= 0) & (panel.values[found] == known["value"].to_numpy())
        changed = _watched(panel, series, days)
        changed[found[standing]] = False
        outcomes, scores = self._score(panel, changed)

        recent = np.flatnonzero(_watched(panel, series[:0], days[:0]))
        figures = np.full((len(recent), len(SCORE_COLUMNS)), np.nan)
        for rows, at in ((known[standing], found[standing]), (scores, _positions_of(panel, scores))):
            wanted = np.isin(at, recent, kind="table")
            figures[np.searchsorted(recent, at[wanted])] = rows[SCORE_COLUMNS].to_numpy()[wanted]
        table = pd.concat([data.table(last=WINDOW), pd.DataFrame(figures, columns=SCORE_COLUMNS)], axis=1)
        return Review(outcomes, table, known[series < 0])

    def stage(self, staging: Path, night: int, entries: pd.DataFrame, review: Review) -> None:
        """Write a night's additions under `staging`.

        A series, origin and step is issued once. A later forecast of it is kept apart and never scored.
        """
        staged = Ledger(staging)
        first_origin = entries["origin"].min()
        earlier = self._issued.read(first_origin + pd.Timedelta(days=1), columns=[*KEY, "date"])
        repeated = np.zeros(len(entries), dtype=bool)
        if earlier is not None and (earlier["origin"] >= first_origin).any():
            repeated = pd.MultiIndex.from_frame(entries[KEY]).isin(pd.MultiIndex.from_frame(earlier[KEY]))
        if repeated.any():
            staged._reissues.write(night, entries[repeated])
        staged._issued.write(night, entries[~repeated])
        staged._outcomes.write(night, review.outcomes)
        days = review.days if review.absent_days.empty else pd.concat([review.days, review.absent_days])
        write_parquet(days, staged.scores_path)
        staged.set_latest(entries)

    def _score(self, panel: Panel, changed: Mask) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The outcomes of the forecasts of the `changed` values, and their scores by day."""
        issued = None
        if changed.any():
            names = [panel.names[number] for number in np.unique(panel.series[changed])]
            issued = self._issued.read(pd.Timestamp(to_date(panel.days[changed].min())), names)
        if issued is None:
            return pd.DataFrame(), _NO_DAYS
        found = _positions_of(panel, issued)
        resolved = (found >= 0) & changed[found]
        issued = issued[resolved]
        issued = issued.assign(actual=panel.values[found[resolved]] / rescalings(panel, issued))
        return issued[[*KEY, "date", "actual"]], score_days(issued)

    def _scored_days(self) -> pd.DataFrame:
        try:
            return pd.DataFrame(read_parquet(self.scores_path).to_pandas())
        except DamagedFileError:  # derived from the ledger, so `review` works it out again
            return _NO_DAYS


def ledger_entries(
    forecasts: pd.DataFrame, baseline: Floats, data: Dataset, spread: Mapping[str, float], **labels: int | str
) -> pd.DataFrame:
    """A forecast table with all that later nights need to score it. `baseline` holds its quantiles."""
    extra = {
        **labels,
        "spread": [spread.get(name, 1.0) for name in forecasts["series"].tolist()],
        **anchors(data.series, forecasts),
        **dict(zip(BASELINE_COLUMNS, baseline.T, strict=True)),
    }
    return pd.concat([forecasts, pd.DataFrame(extra, forecasts.index)], axis=1)


def _positions_of(panel: Panel, rows: pd.DataFrame) -> Ints:
    return positions(panel, series_numbers(panel, rows["series"]), day_numbers(rows["date"]))


def _watched(panel: Panel, scored_series: Ints, scored_days: Ints) -> Mask:
    """Each series' latest values, and after a long break all that came since it was last scored."""
    starts = np.maximum(panel.offsets[1:] - WINDOW, panel.offsets[:-1])
    series, days = scored_series[scored_series >= 0], scored_days[scored_series >= 0]
    last_scored = np.full(len(panel), -1)
    np.maximum.at(last_scored, series, panel.as_of(series, days))
    starts = np.where(last_scored >= 0, np.minimum(starts, last_scored + 1), starts)
    return np.arange(len(panel.days)) >= np.repeat(starts, panel.counts)
