"""Timing inside one process."""

import timeit
from collections.abc import Callable


def quickest(work: Callable[[], object], repeats: int = 7) -> float:
    """Seconds of the quickest call, which leaves out lazy imports and loading compiled code."""
    return min(timeit.repeat(work, setup="gc.enable()", number=1, repeat=repeats))
