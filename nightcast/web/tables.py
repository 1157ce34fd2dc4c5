"""Tables as the API sends them."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import pandas as pd
from fastapi import Response
from pydantic_core import to_json

from nncore.table import FORECAST_COLUMNS
from storage.spreadsheet import to_csv_text


def forecast_json(table: pd.DataFrame, labels: Mapping[str, Any]) -> bytes:
    days = {name: table[name].to_numpy().astype("datetime64[D]") for name in ("origin", "date")}
    columns = [days.get(name, table[name]).tolist() for name in FORECAST_COLUMNS]
    rows = [dict(zip(FORECAST_COLUMNS, row, strict=True)) for row in zip(*columns, strict=True)]
    return to_json({**labels, "forecasts": rows}, inf_nan_mode="null")


def csv_download(table: pd.DataFrame, *name_parts: str | None) -> Response:
    return Response(to_csv_text(table), media_type="text/csv", headers=attachment(*name_parts))


def attachment(*name_parts: str | None) -> dict[str, str]:
    """The header that saves a reply as a CSV file, under a name that is safe whatever a series is called."""
    stem = re.sub(r"[^\w.]+", "-", "-".join(filter(None, name_parts))).strip("-.")[-100:]
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(stem)}.csv"}
