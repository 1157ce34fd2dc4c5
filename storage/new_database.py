"""The first creation of an embedded SQLite database, which a kill must not leave half done."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock


def is_created(database: Path) -> bool:
    return database.exists() and not database.with_suffix(".unfinished").exists()


@contextmanager
def creating(database: Path) -> Iterator[None]:
    """Guard the opening of `database`: one process at a time; an unfinished creation starts over."""
    database.parent.mkdir(parents=True, exist_ok=True)
    unfinished = database.with_suffix(".unfinished")
    with FileLock(database.with_suffix(".lock")):
        if unfinished.exists():
            for suffix in ("", "-journal", "-wal", "-shm"):
                database.with_name(database.name + suffix).unlink(missing_ok=True)
        if not database.exists():
            unfinished.touch()
        yield
        unfinished.unlink(missing_ok=True)
