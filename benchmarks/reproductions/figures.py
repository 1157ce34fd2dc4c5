"""What the reproductions share: a stopwatch, the seeds, and Markdown tables."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import pandas as pd

SEEDS = range(3)
_Result = TypeVar("_Result")


def timed(work: Callable[..., _Result], *arguments: Any) -> tuple[_Result, float]:
    """In CPU seconds, which other work on the machine barely moves."""
    start = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - start


def medians(runs: Iterable[Mapping[str, float]]) -> "pd.Series[float]":
    return pd.DataFrame(list(runs)).median()


def markdown(headers: Iterable[str], lines: Iterable[Iterable[str]]) -> str:
    names = list(headers)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (names, ["---"] * len(names), *lines))
