"""The log of revisions: one file each, named by its number and checksum, never rewritten."""

import zlib
from pathlib import Path

from storage.atomic import replacing
from storage.store.deltas import Delta, apply
from storage.store.parquet import DamagedFileError, Header, decode
from storage.store.tracks import Tracks

SET_ASIDE = ".damaged"


class RevisionLog:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def files(self) -> dict[int, Path]:
        """By ascending revision. Files set aside count, so that no number is used twice."""
        paths = self.folder.glob("[0-9]*-*.parquet*")
        return dict(sorted((int(path.name.partition("-")[0]), path) for path in paths))

    def append(self, revision: int, content: memoryview) -> None:
        with replacing(self.folder / _file_name(revision, content)) as temporary:
            temporary.write_bytes(content)

    def rebuild(self, revision: int) -> tuple[Tracks, Header]:
        """Replay from the last full copy, which repeats every multiplication to the bit."""
        files = self.files()
        chain = [self._read(files, revision)]
        while (header := chain[-1][1]).revision != header.base:
            chain.append(self._read(files, header.previous))
        tracks = chain[-1][0]
        for rows, header in reversed(chain[:-1]):
            tracks = apply(tracks, Delta(rows, header.factors))
        return tracks, chain[0][1]

    def header(self, revision: int) -> Header:
        return self._read(self.files(), revision)[1]

    def set_aside_damaged(self, since: int) -> list[str]:
        live = {n: path for n, path in self.files().items() if n >= since and path.suffix != SET_ASIDE}
        damaged = [path for n, path in live.items() if not _is_whole(n, path)]
        for path in damaged:
            path.rename(path.with_name(path.name + SET_ASIDE))
        return [path.name for path in damaged]

    def can_extend(self, header: Header) -> bool:
        """Whether the next revision may be a delta: the chain is whole, and lighter than a full copy."""
        chain = {n: path for n, path in self.files().items() if n >= header.base}
        if len(chain) != header.deltas + 1 or max(chain) != header.revision:
            return False
        if any(path.suffix == SET_ASIDE for path in chain.values()):
            return False
        full, *deltas = (path.stat().st_size for path in chain.values())
        return sum(deltas) < max(full, 1_000_000)

    @staticmethod
    def _read(files: dict[int, Path], revision: int) -> tuple[Tracks, Header]:
        if revision not in files or not _is_whole(revision, files[revision]):
            raise DamagedFileError(f"the file of revision {revision} is damaged or was removed")
        return decode(files[revision])


def _file_name(revision: int, content: bytes | memoryview) -> str:
    return f"{revision:06d}-{zlib.crc32(content):08x}.parquet"


def _is_whole(revision: int, path: Path) -> bool:
    return path.name == _file_name(revision, path.read_bytes())
