"""Everything that a job's net may look at."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from nncore.arrays import Ints, to_date, to_day
from nncore.calendars import MEMORY_DAYS, Calendar, learn_calendar
from nncore.errors import DataError
from nncore.panel import Panel


@dataclass(frozen=True, eq=False)
class Dataset:
    """`drivers` are known only up to an origin; `known` inputs and `holidays` are known ahead."""

    series: Panel
    drivers: Panel
    known: Panel
    calendars: Mapping[str, Calendar]
    holidays: Ints

    @classmethod
    def from_tables(
        cls,
        series: pd.DataFrame,
        drivers: pd.DataFrame | None = None,
        known: pd.DataFrame | None = None,
        calendars: Mapping[str, Calendar] | None = None,
        holidays: Iterable[date] = (),
    ) -> "Dataset":
        """Each table is `series, date, value`. A series without a calendar has one learned from its dates."""
        panels = Panel.from_table(series), Panel.from_table(drivers), Panel.from_table(known)
        if not panels[0]:
            raise DataError("there are no values to forecast")
        return cls(*panels, calendars or {}, np.zeros(0, np.int64)).with_holidays(holidays)

    def with_holidays(self, holidays: Iterable[date]) -> "Dataset":
        return replace(self, holidays=np.array(sorted({to_day(day) for day in holidays}), np.int64))

    def merged(self, newer: "Dataset") -> "Dataset":
        """Where both have a value, the newer one stands."""
        panels = (
            self.series.merged(newer.series),
            self.drivers.merged(newer.drivers),
            self.known.merged(newer.known),
        )
        return Dataset(
            *panels, {**self.calendars, **newer.calendars}, np.union1d(self.holidays, newer.holidays)
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self.series.names

    @property
    def last_day(self) -> int:
        return int(self.series.last_days.max())

    @property
    def last_date(self) -> date:
        return to_date(self.last_day)

    def until(self, when: date) -> "Dataset":
        """The data as it could be seen on the night after `when`."""
        day = to_day(when)
        series = self.series.where(self.series.days <= day)
        if not series:
            raise DataError(
                f"there are no values up to {when}; the first is on {to_date(self.series.days.min())}"
            )
        return replace(self, series=series, drivers=self.drivers.where(self.drivers.days <= day))

    def select(self, names: Sequence[str]) -> "Dataset":
        return replace(self, series=self.series.select(names))

    def table(self, last: int | None = None) -> pd.DataFrame:
        """The series as `series, date, value`; with `last`, only so many of each one's latest values."""
        return (self.series if last is None else self.series.tail(last)).table()

    def digest(self) -> str:
        digest = hashlib.sha256(self.holidays.tobytes())
        for panel in (self.series, self.drivers, self.known):
            digest.update(repr(panel.names).encode())
            for array in (panel.offsets, panel.days, panel.values):
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]

    def calendars_of(self, panel: Panel, steps: int = 10) -> list[Calendar]:
        """The calendar of each series in `panel`, good for `steps` of its days after its last."""
        learned: dict[bytes, Calendar] = {}

        def learn(index: int) -> Calendar:
            days = panel.days[panel.span(index)][-MEMORY_DAYS:]
            if (key := days.tobytes()) not in learned:
                learned[key] = learn_calendar(days, self.holidays, ahead=2 * steps + 30)
            return learned[key]

        return [self.calendars.get(name) or learn(index) for index, name in enumerate(panel.names)]
