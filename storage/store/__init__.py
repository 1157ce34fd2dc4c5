"""Series at rest: a Parquet file of the latest data, and a log that rebuilds any revision."""

from storage.store.parquet import StoreError
from storage.store.series_store import SeriesStore

__all__ = ["SeriesStore", "StoreError"]
