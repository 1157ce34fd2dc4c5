"""Every forecast issued, unchanged, and what then happened."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nncore.dataset import Dataset
from nncore.monitoring import BASELINE_COLUMNS, SCORE_COLUMNS, WINDOW, score_days
from nncore.table import FORECAST_COLUMNS, QUANTILE_COLUMNS
from storage.dated_files import DamagedFileError, DatedFiles, read_parquet, write_parquet
from storage.outcomes import ANCHORS, Values

KEY = ["series", "origin", "step"]
ANCHOR_VALUES = max(ANCHORS.values()) + 1
DAY = ["series", "date"]
EXPORT_COLUMNS = [*FORECAST_COLUMNS, "actual", "version", "served", "night", "spread", *BASELINE_COLUMNS]


@dataclass(frozen=True)
class Review:
    """The outcomes that arrived or were corrected tonight, and the latest scores of each series by day."""

    outcomes: pd.DataFrame
    days: pd.DataFrame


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

    def review(self, data: Dataset, horizon: int) -> Review:
        """Score the days of `data` that are new or differ from when they were last scored.

        Only the files that cover those days are read, so the cost does not grow with the ledger's age.
        """
        known = self._scored_days()
        last_scored = known.groupby("series")["date"].max().reindex(list(data.names))
        unscored = (pd.Timestamp(data.last_date) - last_scored.dropna()).dt.days.to_numpy().max(initial=0)
        history = data.table(last=WINDOW + int(unscored) + horizon + ANCHOR_VALUES)
        values = Values(history)
        days = _days_to_watch(history, last_scored)
        seen = Values(known).at(days["series"], days["date"])
        changed = days[seen != days["value"].to_numpy()]
        outcomes, parts = pd.DataFrame(), [known]
        if not changed.empty:
            issued = self._issued.read(changed["date"].min(), changed["series"].unique().tolist())
            if issued is not None:
                issued = issued[~np.isnan(Values(changed).at(issued["series"], issued["date"]))]
                issued = issued.assign(actual=values.actuals(issued))
                outcomes = issued[[*KEY, "date", "actual"]]
                changed = changed.merge(score_days(issued), on=DAY, how="left")
            parts.append(changed.reindex(columns=known.columns))
        days = pd.concat([part for part in parts if not part.empty] or [known], ignore_index=True)
        days = days.drop_duplicates(DAY, keep="last").sort_values(DAY)
        return Review(outcomes, days.groupby("series").tail(WINDOW))

    def stage(self, staging: Path, night: int, entries: pd.DataFrame, review: Review) -> None:
        """Write a night's additions under `staging`.

        A series, origin and step is issued once. A later forecast of it is kept apart and never scored.
        """
        staged = Ledger(staging)
        earlier = self._issued.read(entries["date"].min() - pd.Timedelta(days=7), columns=[*KEY, "date"])
        repeated = np.zeros(len(entries), dtype=bool)
        if earlier is not None:
            earlier = earlier[earlier["origin"] >= entries["origin"].min()]
            if not earlier.empty:
                repeated = pd.MultiIndex.from_frame(entries[KEY]).isin(pd.MultiIndex.from_frame(earlier[KEY]))
        staged._issued.write(night, entries[~repeated])
        staged._reissues.write(night, entries[repeated])
        staged._outcomes.write(night, review.outcomes)
        write_parquet(review.days, staged.scores_path)
        staged.set_latest(entries)

    def _scored_days(self) -> pd.DataFrame:
        try:
            return pd.DataFrame(read_parquet(self.scores_path).to_pandas())
        except DamagedFileError:  # derived from the ledger, so `review` works it out again
            types = {"series": "str", "date": "datetime64[us]"} | dict.fromkeys(
                ["value", *SCORE_COLUMNS], "f8"
            )
            return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in types.items()})


def ledger_entries(
    forecasts: pd.DataFrame,
    baseline: pd.DataFrame,
    data: Dataset,
    spread: Mapping[str, float],
    **labels: int | str,
) -> pd.DataFrame:
    """A forecast table with all that later nights need to score it."""
    table = forecasts.astype({"series": "str", "step": "int64"}).reset_index(drop=True)
    extra = {
        **labels,
        "spread": table["series"].map(dict(spread)).astype("float64").fillna(1.0),
        **Values(data.table(last=ANCHOR_VALUES)).anchors(table),
        **dict(zip(BASELINE_COLUMNS, baseline[QUANTILE_COLUMNS].to_numpy().T, strict=True)),
    }
    return pd.concat([table, pd.DataFrame(extra)], axis=1)


def _days_to_watch(history: pd.DataFrame, last_scored: pd.Series) -> pd.DataFrame:
    """Each series' latest values, and after a long break all that came since it was last scored."""
    recent = history.groupby("series", observed=True).cumcount(ascending=False) < WINDOW
    history = history.astype({"series": "str", "date": "datetime64[us]"})
    return history[recent | (history["date"].to_numpy() > last_scored.reindex(history["series"]).to_numpy())]
