"""Heavy work on the Dask cluster that `NIGHTCAST_CLUSTER` names.

Workers get data and return results. They need no state folder, and no way to Prefect or MLflow.
"""

import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import copy_context
from copy import copy
from importlib.metadata import version
from importlib.util import find_spec
from itertools import cycle
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any, TypeVar

from nncore.errors import NightcastError
from storage.credentials import redact

if TYPE_CHECKING:
    from distributed import Client, Future

CLUSTER_VARIABLE = "NIGHTCAST_CLUSTER"
CONNECT_SECONDS = 10
WORKER_SECONDS = 120  # how long a cluster may be without workers
JOBS_AT_ONCE = 16

Item = TypeVar("Item")
Result = TypeVar("Result")

# Jobs that run side by side take turns on this machine: Yahoo's pace, SQLite and Matplotlib want one user.
local_turn = threading.Lock()


class ClusterError(NightcastError):
    """The cluster cannot do the work."""


def cluster_address() -> str | None:
    address = os.environ.get(CLUSTER_VARIABLE) or None
    if address and not find_spec("prefect_dask"):
        raise ClusterError(f"{CLUSTER_VARIABLE} is set, so install Nightcast with its `dask` extra.")
    return address


def map_jobs(run: Callable[[str], Result], names: Iterable[str]) -> Iterator[Result]:
    """Run jobs one after another or, with a cluster to keep busy, side by side. Results come in order."""
    if not cluster_address():
        yield from map(run, names)
        return
    context = copy_context()  # holds the parent flow run
    with ThreadPool(JOBS_AT_ONCE) as pool:  # unlike an executor's, its threads do not hold up Ctrl+C
        yield from pool.imap(lambda name: context.copy().run(run, name), names)


def run_on_cluster(function: Callable[[Item], Result], item: Item) -> Result:
    """For a flow that holds `local_turn`: another job has it meanwhile."""
    from prefect_dask.client import PrefectDaskClient

    local_turn.release()
    try:
        return _map(PrefectDaskClient, function, [item])[0]
    finally:
        local_turn.acquire()


def map_on_cluster(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Like `map`, for the quick path, which imports no Prefect."""
    from distributed import Client

    return _map(Client, function, items)


def _map(kind: "type[Client]", function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Nothing is scattered: the scheduler keeps the inputs, so the work of a lost worker is done again."""
    with _connect(kind) as client:
        shared = client.submit(copy, _Sealed(function), pure=False)  # its data travels once
        work = list(items)
        # Left to itself, Dask would queue short tasks on the one worker that has the shared data.
        hints = [{"workers": worker, "allow_other_workers": True} for worker in client.nthreads()]
        futures = [
            client.submit(_call, shared, _Sealed(item), pure=False, **hint)
            for item, hint in zip(work, cycle(hints if hints and len(work) > 1 else [{}]))
        ]
        return [_result(client, future) for future in futures]


class _Sealed:
    """Dask would walk a list or tuple for tasks of its own."""

    def __init__(self, content: Any) -> None:
        self.content, self.version = content, version("nightcast")


def _call(function: _Sealed, item: _Sealed) -> Any:
    if (own := version("nightcast")) != item.version:
        raise ClusterError(f"A Dask worker has Nightcast {own}. Install {item.version} there, as here.")
    return function.content(item.content)


@contextmanager
def _connect(kind: "type[Client]") -> Iterator["Client"]:
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = kind(cluster_address(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise _failure(f"cannot be reached ({error})") from None
    try:
        yield client
    finally:
        client.close()


def _result(client: "Client", future: "Future[Any]") -> Any:
    from distributed import KilledWorker

    was_empty = False
    while True:
        try:
            return future.result(timeout=WORKER_SECONDS / 2)
        except TimeoutError:
            is_empty = not client.nthreads()
            if is_empty and was_empty:
                raise _failure("has no workers") from None
            was_empty = is_empty
        except KilledWorker:
            raise _failure("lost every worker that tried this work; they may lack memory") from None
        except CancelledError:
            raise _failure("lost its scheduler") from None


def _failure(what: str) -> ClusterError:
    advice = f"Unset {CLUSTER_VARIABLE} to work without it."
    return ClusterError(redact(f"The Dask cluster at {cluster_address()} {what}. {advice}"))
