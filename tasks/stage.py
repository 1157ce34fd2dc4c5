"""Plain functions as Prefect tasks."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

from prefect import task
from prefect.cache_policies import NO_CACHE

from tasks.watcher import watcher

P = ParamSpec("P")
R = TypeVar("R")


def stage(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a task whose arguments Prefect neither hashes, walks nor stores: they can be gigabytes."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @task(name=name, description=function.__doc__, cache_policy=NO_CACHE, persist_result=False)
        def run(call: Callable[[], Any]) -> Any:
            return call()

        @wraps(function)
        def staged(*args: P.args, **kwargs: P.kwargs) -> R:
            watcher().progress(name.capitalize())
            return cast(R, run(partial(function, *args, **kwargs)))

        return staged

    return decorate
