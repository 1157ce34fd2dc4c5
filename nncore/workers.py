"""Cores go to whole nets. The matrices are too small for a threaded BLAS, whose idle threads spin."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_controller = cache(ThreadpoolController)


def in_parallel(function: Callable[..., _Result], *arguments: Iterable[Any]) -> list[_Result]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(function, *arguments))


def with_serial_blas(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    @wraps(function)
    def limited(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        with _controller().limit(limits=1, user_api="blas"):
            return function(*args, **kwargs)

    return limited
