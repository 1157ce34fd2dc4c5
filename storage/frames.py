"""Any DataFrame or Series as the long table."""

import pandas as pd


def to_long(frame: "pd.DataFrame | pd.Series[float]") -> pd.DataFrame:
    table = pd.DataFrame(frame).rename(columns=str)
    if isinstance(table.index, pd.DatetimeIndex):
        table = table.rename_axis("date").reset_index()
    table = table.rename(columns={"unique_id": "series", "ds": "date", "y": "value", "Date": "date"})
    if "series" not in table:
        table = table.melt("date", var_name="series", value_name="_").rename(columns={"_": "value"})
    table = table[["series", "date", "value"]].dropna().astype({"series": str, "value": float})
    table["series"] = pd.Categorical(table["series"], table["series"].unique())
    table["date"] = pd.to_datetime(table["date"]).dt.as_unit("ns")
    return table.sort_values(["series", "date"], ignore_index=True)
