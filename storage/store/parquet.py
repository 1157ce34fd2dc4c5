"""The one file format of the store: `series, date, value`, with a header in the Parquet metadata."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nncore.errors import NightcastError
from storage.store.tracks import Tracks, to_table, to_tracks

FORMAT = 1
_HEADER_KEY = b"nightcast"
_CHECKSUM_KEY = b"nightcast_crc32"


class StoreError(NightcastError):
    """Stored data is missing, damaged or from a later release."""


class DamagedFileError(StoreError):
    pass


@dataclass(frozen=True)
class Header:
    revision: int = 0
    previous: int = 0
    base: int = 0  # the latest revision that the log holds in full
    source: str = ""
    deltas: int = 0  # how many revisions have followed `base`
    factors: dict[str, float] = field(default_factory=dict)


def encode(tracks: Tracks, header: Header) -> memoryview:
    table = pa.Table.from_pandas(to_table(tracks), preserve_index=False)
    described = json.dumps({"format": FORMAT, **asdict(header)}).encode()
    # Parquet's own checksums cover the rows but not the metadata.
    metadata = {_HEADER_KEY: described, _CHECKSUM_KEY: _checksum(described)}
    sink = pa.BufferOutputStream()
    pq.write_table(
        table.replace_schema_metadata(metadata),
        sink,
        use_dictionary=["series"],
        column_encoding={"date": "DELTA_BINARY_PACKED"},
        write_statistics=["date"],
        write_page_checksum=True,
    )
    return memoryview(sink.getvalue())


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)


def decode(path: Path) -> tuple[Tracks, Header]:
    # Read first, so that a refused permission is not mistaken for damage.
    content = pa.BufferReader(path.read_bytes())
    try:
        file = pq.ParquetFile(content, page_checksum_verification=True)
        metadata = file.metadata.metadata
        fields = json.loads(metadata[_HEADER_KEY])
        if (version := fields.pop("format")) > FORMAT:
            raise StoreError(
                f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade Nightcast."
            )
        table = file.read()
        if table.num_rows != file.metadata.num_rows or metadata[_CHECKSUM_KEY] != _checksum(
            metadata[_HEADER_KEY]
        ):
            raise ValueError("the metadata does not match")
        return to_tracks(table.to_pandas(split_blocks=True, self_destruct=True)), Header(**fields)
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        if isinstance(error, MemoryError):
            raise
        raise DamagedFileError(f"{path.name} is damaged") from error
