"""The most that one reading takes on."""

from nncore.errors import DataError

LIMITS = {
    "bytes": 2_000_000_000,
    "bytes of workbook": 400_000_000,
    "files": 20_000,
    "columns": 50_000,
    "rows": 50_000_000,
    "cells": 250_000_000,
    "values": 50_000_000,
}


def check_limit(amount: float, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise DataError(
            f"Too large: the limit is {LIMITS[unit]:,} {unit}. Split it or leave out some series."
        )


def check_shape(rows: float, columns: int) -> None:
    check_limit(columns, "columns")
    check_limit(rows, "rows")
    check_limit(rows * columns, "cells")


def most_rows(columns: int) -> int:
    return min(LIMITS["rows"], LIMITS["cells"] // columns)
