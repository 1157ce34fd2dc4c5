"""The files of a folder or an archive, as one set of series."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath

import numpy as np
import pandas as pd

from nncore.errors import DataError
from storage.files.assembly import Observations, assemble, by_series, choose_series
from storage.files.grid import find_name, listed, split_names
from storage.files.limits import check_limit
from storage.files.options import Reading, ReadOptions

Readers = Mapping[str, Callable[[ReadOptions], Reading]]


def read_collection(readers: Readers, options: ReadOptions) -> Reading:
    """`options.series` names series of the whole, or else columns of each file."""
    if not options.series:
        return _combined(readers, options)
    whole = _combined(readers, replace(options, series=()))
    names = [*whole.table["series"].cat.categories, *whole.problems]
    if not any(find_name(name, names) for name in split_names(options.series, names)):
        return _combined(readers, options)
    chosen = choose_series(options.series, names)
    problems = {name: reason for name, reason in whole.problems.items() if name in chosen}
    parts = [(name, "", rows) for name, rows in by_series(whole.table) if name in chosen]
    return assemble(_observations(parts), None, whole.notes, problems)


def _combined(readers: Readers, options: ReadOptions) -> Reading:
    pieces: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    notes: dict[str, list[str]] = defaultdict(list)
    problems, total = {}, 0
    for file, read in readers.items():
        try:
            reading = read(options)
        except DataError as error:
            problems[PurePath(file).stem] = str(error)
            continue
        check_limit(total := total + len(reading.table), "values")
        problems |= {name: f"{file}: {reason}" for name, reason in reading.problems.items()}
        for note in reading.notes:
            notes[note].append(file)
        for name, rows in by_series(reading.table):
            pieces[name][file] = rows
    remarks = [n if len(files) == len(readers) else f"{listed(files, 3)}: {n}" for n, files in notes.items()]
    parts = _named_parts(pieces, remarks)
    return assemble(_observations(parts), options.duplicates, [f"{len(readers)} files.", *remarks], problems)


def _named_parts(
    pieces: dict[str, dict[str, pd.DataFrame]], notes: list[str]
) -> list[tuple[str, str, pd.DataFrame]]:
    """Files that continue a series are joined. A file a shop, each with its `sales`, is a series a shop."""
    shared = {name: files for name, files in pieces.items() if len(files) > 1}
    apart = {name for name, files in shared.items() if _side_by_side(list(files.values()))}
    if joined := [name for name in shared if name not in apart]:
        notes.append(f"Joined from several files: {listed(joined)}.")

    def name_of(name: str, file: str) -> str:
        stem = PurePath(file).stem
        return name if name not in apart else stem if len(pieces) == 1 or stem == name else f"{stem}/{name}"

    return [(name_of(name, file), file, rows) for name in pieces for file, rows in pieces[name].items()]


def _side_by_side(tables: list[pd.DataFrame]) -> bool:
    versions = pd.concat([table[["date", "value"]] for table in tables]).groupby("date")["value"].nunique()
    return bool((versions > 1).sum() > max(1, min(map(len, tables)) / 4))


def _observations(parts: list[tuple[str, str, pd.DataFrame]]) -> Observations:
    codes, names = pd.factorize(np.array([name for name, _, _ in parts], dtype=object))
    sizes = [len(rows) for _, _, rows in parts]
    ends = list(accumulate(sizes))
    return Observations(
        list(names),
        np.repeat(codes.astype(np.int32), sizes),
        np.arange(sum(sizes), dtype=np.int32),
        np.concatenate([np.empty(0), *(rows["value"].to_numpy() for _, _, rows in parts)]),
        np.concatenate([np.empty(0, "datetime64[ns]"), *(rows["date"].to_numpy() for _, _, rows in parts)]),
        lambda row: parts[bisect_right(ends, row)][1],
    )
