"""A store of its own, written and read as long tables."""

from storage.store import SeriesStore
from storage.store.deltas import ROUNDING
from storage.store.tracks import to_table, to_tracks


class TableStore(SeriesStore):
    def add(self, table):
        """Whether that made a revision."""
        before = self.revision
        self.merge(to_tracks(table), ROUNDING, before + 1)
        return self.revision > before

    def read(self, revision=None):
        return to_table(self.tracks(revision))
