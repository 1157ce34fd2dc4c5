"""Tables of drivers and of inputs known ahead. A name such as `promo:north` is one series' own input."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import pandas as pd

from storage.files import Reading, ReadOptions
from storage.files.options import SeveralValueColumnsError

Reader = Callable[[ReadOptions], Reading]


def own_names(names: Collection[str], series: Iterable[str], title: str) -> dict[str, str]:
    """A table whose names are those of the series holds one input, with other values for each series."""
    is_per_series = not set(names).isdisjoint(series)
    return {name: f"{title}:{name}" if is_per_series else name for name in names}


def read_input(read: Reader, options: ReadOptions, series: Collection[str], title: str | None) -> Reading:
    """Each value column of a long table is an input. A wide table is one input only if it has a `title`."""
    try:
        parts = [read(options)]
    except SeveralValueColumnsError as error:
        parts = [read(replace(options, value_column=column)) for column in error.columns]
    named = []
    for part in parts:
        names = part.table["series"].cat
        if its_title := part.value_column or title:
            owners = series if len(parts) == 1 else names.categories
            renamed = names.rename_categories(own_names(list(names.categories), owners, its_title))
            part = replace(part, table=part.table.assign(series=renamed))
        named.append(part)
    return joined(named)


def joined(readings: list[Reading]) -> Reading:
    problems = {name: reason for reading in readings for name, reason in reading.problems.items()}
    return Reading(pd.concat([reading.table for reading in readings], ignore_index=True), problems=problems)


def problems_of(series: Reading, drivers: Reading | None, known: Reading | None) -> dict[str, str]:
    inputs = {key: reading for key, reading in (("drivers", drivers), ("known", known)) if reading}
    return series.problems | {
        f"{name} ({key})": reason
        for key, reading in inputs.items()
        for name, reason in reading.problems.items()
    }
