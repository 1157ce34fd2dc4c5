"""How the command line follows a flow, whose parameters may only be paths and names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tasks.night.session import Outcome


@dataclass
class Watcher:
    progress: Callable[[str], None] = lambda _: None
    outcome: "Outcome | None" = None


_current: ContextVar[Watcher] = ContextVar("watcher")


def watcher() -> Watcher:
    return _current.get(None) or Watcher()


@contextmanager
def watching(progress: Callable[[str], None]) -> Iterator[Watcher]:
    token = _current.set(Watcher(progress))
    try:
        yield _current.get()
    finally:
        _current.reset(token)
