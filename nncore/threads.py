"""Work side by side, on threads: the kernel and NumPy let go of the interpreter."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def in_parallel(function: Callable[..., _Result], *arguments: Iterable[Any]) -> list[_Result]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(function, *arguments))


def do_both(first: Callable[[], None], second: Callable[[], None], at_once: bool) -> None:
    """On small arrays, threads would only wait for each other."""
    if at_once:
        in_parallel(lambda job: job(), (first, second))
    else:
        first()
        second()
