"""Users' files, as people really save them, read into the long table."""

from pathlib import Path

from storage.files.options import Reading, ReadOptions

__all__ = ["ReadOptions", "Reading", "read_series"]


def read_series(path: Path | str, options: ReadOptions | None = None) -> Reading:
    """Read a file or a folder. Raises `DataError` if it is ambiguous or no series can be read."""
    # Frames share this package's interpretation, and must not pull in the file readers.
    from storage.files.formats import read_path

    return read_path(Path(path), options or ReadOptions())
