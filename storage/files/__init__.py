"""Users' files, as people really save them, read into the long table."""

from storage.files.options import Reading, ReadOptions
from storage.files.read import read_series

__all__ = ["ReadOptions", "Reading", "read_series"]
