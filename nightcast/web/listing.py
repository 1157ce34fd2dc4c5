"""A job's series as a list to search, sort and page through."""

import math
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import pandas as pd

from storage.status import JobStatus, series_concerns

PAGE_SIZE = 50
SortKey = Literal["attention", "series", "q50", "p_up", "skill", "coverage"]
T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: list[T]
    number: int
    pages: int
    total: int


def page_of(rows: list[T], number: int) -> Page[T]:
    pages = max(1, math.ceil(len(rows) / PAGE_SIZE))
    number = min(max(number, 1), pages)
    return Page(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, pages, len(rows))


def concerns(status: JobStatus) -> dict[str, str]:
    return series_concerns(status.live_by_series, status.stale, status.problems)


def list_series(
    latest: pd.DataFrame, status: JobStatus, search: str, sort: SortKey, descending: bool
) -> list[dict[str, Any]]:
    """One row a series, with its next day's forecast; a series that was left out has only its reason."""
    first = latest[latest["step"] == 1]
    figures = ["date", "q10", "q50", "q90", "p_up"]
    forecasts = dict(zip(first["series"], first[figures].to_numpy().tolist(), strict=True))
    reasons, wanted, rows = concerns(status), search.strip().casefold(), []
    for name in sorted(forecasts.keys() | reasons.keys(), key=lambda name: (name.casefold(), name)):
        if wanted in name.casefold():
            live = status.live_by_series.get(name)
            row = dict(zip(figures, forecasts.get(name, [None] * len(figures)), strict=True))
            row.update(series=name, attention=reasons.get(name))
            row.update(skill=live and live.skill, coverage=live and live.coverage_80)
            rows.append(row)
    if sort == "attention":
        return sorted(rows, key=lambda row: not row["attention"])
    if sort == "series":
        return rows[::-1] if descending else rows
    known = sorted(
        (row for row in rows if row[sort] is not None), key=lambda row: row[sort], reverse=descending
    )
    return known + [row for row in rows if row[sort] is None]
