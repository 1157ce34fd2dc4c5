"""The data of one source. The log is the record; `current.parquet` is its latest state, ready to read."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from storage.atomic import replacing
from storage.store.deltas import Delta, apply, difference
from storage.store.log import SET_ASIDE, RevisionLog
from storage.store.parquet import DamagedFileError, Header, StoreError, decode, encode
from storage.store.tracks import Tracks


class SeriesStore:
    """One writer at a time. `source` identifies where the data comes from: another one starts afresh."""

    def __init__(self, folder: Path, source: str = "") -> None:
        self.folder = folder
        self.source = source
        self.repairs: list[str] = []
        self._current = folder / "current.parquet"
        self._log = RevisionLog(folder / "revisions")

    @property
    def revision(self) -> int:
        """The highest number used, or 0."""
        return max([self._state[1].revision, *self._log.files()])

    def tracks(self, revision: int | None = None) -> Tracks:
        """The latest data, or the data as it stood at `revision`."""
        tracks, header = self._state if revision is None else self._past(revision)
        if header.source == self.source:
            return tracks
        if revision is not None and header.revision:
            raise StoreError(f"Revision {revision} came from another source than the job file names now.")
        return {}

    def merge(self, new: Tracks, tolerance: float, revision: int) -> None:
        """Add and correct rows, under a number shared with the job's other stores. Only NaN removes a day."""
        old = self.tracks()
        delta = difference(old, new, tolerance)
        # After damage the log needs a full copy again, even if the data is the same.
        if delta or (old and self.repairs and not self._log.can_extend(self._state[1])):
            self._commit(apply(old, delta) if old else new, delta if old else None, revision)

    def forget_before(self, revision: int) -> None:
        """Delete the files that neither `revision` nor a later one needs."""
        files = self._log.files()
        try:
            base = self._log.header(max((n for n in files if n <= revision), default=0)).base
        except DamagedFileError:
            return
        for number, path in files.items():
            if number < base:
                path.unlink()

    def _commit(self, tracks: Tracks, delta: Delta | None, revision: int) -> None:
        last = self._state[1]
        header = Header(revision, last.revision, revision, self.source)
        for leftover in self.folder.rglob(".*.tmp"):
            leftover.unlink()
        if delta and self._log.can_extend(last):
            header = replace(header, base=last.base, deltas=last.deltas + 1)
            self._log.append(revision, encode(delta.rows, replace(header, factors=delta.factors)))
            content = encode(tracks, header)
        else:
            content = encode(tracks, header)
            self._log.append(revision, content)
        self._write_current(content)
        self._state = tracks, header

    def _write_current(self, content: memoryview) -> None:
        with replacing(self._current) as temporary:
            temporary.write_bytes(content)

    def _past(self, revision: int) -> tuple[Tracks, Header]:
        # A job's stores share their numbers, so this one may have skipped `revision`.
        numbers = list(self._log.files())
        number = max((n for n in numbers if n <= revision), default=0)
        following = min((n for n in numbers if n > revision), default=0)
        try:
            if number != revision:
                expected = self._log.header(following).previous if following else self._state[1].revision
                if expected != number:
                    raise DamagedFileError("its file was removed")
            return self._log.rebuild(number) if number else ({}, Header())
        except DamagedFileError as error:
            raise StoreError(f"Revision {revision} in {self.folder} cannot be rebuilt: {error}.") from error

    @cached_property
    def _state(self) -> tuple[Tracks, Header]:
        tracks, header = self._read_current()
        for name in self._log.set_aside_damaged(since=header.base):
            self.repairs.append(
                f"revisions/{name} was damaged and set aside; runs that used it cannot be repeated"
            )
        # The log is ahead if a run was killed between the two writes, or `current.parquet` was lost.
        for number in reversed([n for n in self._log.files() if n > header.revision]):
            try:
                tracks, header = self._log.rebuild(number)
            except DamagedFileError:
                continue
            header = replace(header, factors={})
            self._write_current(encode(tracks, header))
            break
        return tracks, header

    def _read_current(self) -> tuple[Tracks, Header]:
        try:
            return decode(self._current)
        except FileNotFoundError:
            pass
        except DamagedFileError as error:
            self._current.replace(self._current.with_name(self._current.name + SET_ASIDE))
            self.repairs.append(f"{error}; it was set aside and rebuilt from the revisions and the source")
        return {}, Header()
