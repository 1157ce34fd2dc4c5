"""The closes behind the prices' starting weights. They end before any benchmark's test period begins."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import datasets
from benchmarks.datasets import to_long

# The earliest test period of any price is the Athens index's.
LAST_PRICE_DAY = "2007-12-31"


def prices(data: Path) -> Iterator[pd.DataFrame]:
    """Long tables."""
    shares, athens = datasets.share_closes(), datasets.athens(data)
    assert athens.drivers is not None
    yield to_long(shares[:"1999"])
    yield to_long(shares["2000":LAST_PRICE_DAY])
    markets = pd.concat([athens.series, athens.drivers])
    yield from (table for _, table in markets[markets["date"] <= LAST_PRICE_DAY].groupby("series"))
