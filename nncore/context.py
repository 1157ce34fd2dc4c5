"""What a model carries along, so that a bare table of history is enough to forecast from."""

from dataclasses import dataclass, replace

import pandas as pd

from nncore.arrays import Ints, to_date
from nncore.calendars import Calendar
from nncore.dataset import Dataset
from nncore.errors import DataError
from nncore.inputs.recipe import Recipe
from nncore.panel import Panel

_DRIVER_VALUES = 3000
_CALENDAR_MEMORY = 400


@dataclass(frozen=True, eq=False)
class Context:
    calendars: tuple[tuple[Calendar, tuple[str, ...]], ...]  # each with the series that keep it
    holidays: Ints
    drivers: Panel
    known: Panel
    input_names: tuple[str, ...]  # of every driver and known input, used or not

    @classmethod
    def of(cls, data: Dataset, recipe: Recipe) -> "Context":
        users: dict[Calendar, list[str]] = {}
        for name, calendar in data.calendars.items():
            users.setdefault(calendar, []).append(name)
        since = to_date(data.last_day - _CALENDAR_MEMORY).isoformat()
        calendars = tuple(
            (replace(calendar, closed=tuple(day for day in calendar.closed if day >= since)), tuple(names))
            for calendar, names in users.items()
        )
        known = data.known.select(
            [name for name in data.known.names if name.partition(":")[0] in recipe.known]
        )
        drivers = data.drivers.select(list(recipe.drivers)).tail(_DRIVER_VALUES)
        names = tuple(sorted({*data.drivers.names, *data.known.names} - set(data.names)))
        return cls(calendars, data.holidays, drivers, known, names)

    def dataset(self, history: pd.DataFrame) -> Dataset:
        given = Panel.from_table(history)
        series = given.select(sorted(set(given.names) - set(self.input_names)))
        if not series:
            raise DataError("the history holds no series to forecast")
        calendars = {name: calendar for calendar, names in self.calendars for name in names}
        return Dataset(
            series, given.select(self.drivers.names), given.select(self.known.names), calendars, self.holidays
        )

    def complete(self, data: Dataset) -> Dataset:
        """`data`, with the stored copy of each input that it lacks."""
        return replace(
            data, drivers=_completed(data.drivers, self.drivers), known=_completed(data.known, self.known)
        )


def _completed(given: Panel, stored: Panel) -> Panel:
    lacking = stored.select(sorted(set(stored.names) - set(given.names)))
    return given.merged(lacking) if lacking else given
