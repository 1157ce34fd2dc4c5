"""The shapes of the API's requests and replies."""

import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model
from typing_extensions import TypedDict

from nncore.table import QUANTILE_COLUMNS


class Observation(TypedDict):
    series: str
    date: datetime.date
    value: Annotated[float | None, Field(allow_inf_nan=False, description="null marks a missing day")]


class History(BaseModel):
    history: list[Observation] = Field(min_length=1)


_FIGURES: dict[str, Any] = dict.fromkeys([*QUANTILE_COLUMNS, "mean", "p_up"], float)
ForecastRow = create_model(
    "ForecastRow", series=str, origin=datetime.date, date=datetime.date, step=int, **_FIGURES
)


class Forecasts(BaseModel):
    job: str
    version: int | None = Field(description="The model version that made them")
    served: str | None = Field(description="`net`, or the name of the baseline served in its place")
    forecasts: list[ForecastRow]  # type: ignore[valid-type]


class PostedForecasts(Forecasts):
    problems: dict[str, str] = Field(description="Why each series that is missing was left out")


class Health(BaseModel):
    status: str


class Refusal(BaseModel):
    detail: str = Field(description="The cause and, where there is one, the remedy")
