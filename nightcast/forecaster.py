"""The Python interface: the nightly flow's stages, without Prefect or MLflow."""

import warnings
from collections.abc import Callable
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from nncore.dataset import Dataset
from nncore.errors import NightcastError, SettingsError
from nncore.model import Model
from nncore.model_files import load_history, load_model, save_model
from nncore.screening import screen
from nncore.settings import Settings
from storage.atomic import replacing
from storage.frames import read_frame

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from nncore.backtest import Backtest

Frame = pd.DataFrame | pd.Series  # type: ignore[type-arg]


class DataWarning(UserWarning):
    """Some series were left out or need attention; `Forecaster.problems` has each reason."""


class Forecaster:
    """One net for all series of a frame: wide with dates as the index or a column, or long.

    `country` names public holidays, such as "GB" or "DE-BY". Other keywords are the job file's model keys.
    `drivers` are read only up to each origin; `known` inputs may run into the future.
    """

    def __init__(self, horizon: int = 1, *, country: str | None = None, **settings: Any) -> None:
        self.settings = Settings(horizon=horizon, **settings)
        self.country = country
        self.problems: dict[str, str] = {}
        self._fitted: tuple[Model, Dataset] | None = None

    @property
    def model(self) -> Model:
        return self._state()[0]

    @property
    def data(self) -> Dataset:
        """The history of the series that can be forecast."""
        return screen(self._state()[1], self.settings)[0]

    def fit(
        self,
        frame: Frame,
        drivers: Frame | None = None,
        known: Frame | None = None,
        progress: Callable[[str], None] | None = None,
        audit: bool = False,
    ) -> Self:
        """Run the whole synthesis. `audit` adds GJR-GARCH and the recursive error to its verification."""
        from nncore.stages import synthesise

        history, unread = self._read(frame, drivers, known)
        usable, problems = screen(history, self.settings)
        self._fitted = synthesise(usable, self.settings, progress, audit), history
        self._report(problems | unread)
        return self

    def update(self, frame: Frame, drivers: Frame | None = None, known: Frame | None = None) -> Self:
        """Take in new days, keeping the structure. Frames may hold just those days or the whole history."""
        from nncore.updating import actualise

        model, history = self._state()
        newer, unread = self._read(frame, drivers, known)
        history = history.merged(newer)
        usable, problems = screen(history, self.settings)
        self._fitted = actualise(model, usable), history
        self._report(problems | unread)
        return self

    def predict(self) -> pd.DataFrame:
        """The forecast table for the `horizon` days after each series' last value."""
        return self.model.predict(self.data)

    def backtest(
        self,
        frame: Frame,
        train_until: date | str,
        refit_every: int | None = None,
        drivers: Frame | None = None,
        known: Frame | None = None,
        progress: Callable[[str], None] | None = None,
        audit: bool = False,
    ) -> "Backtest":
        """Train through a date, then forecast from it and from every `horizon`-th day after it."""
        from nncore.backtest import backtest

        try:
            until = date.fromisoformat(str(train_until)[:10])
        except ValueError:
            raise SettingsError(f"train_until is {train_until!r}; it must be a date such as 2024-01-31") from None
        history, unread = self._read(frame, drivers, known)
        result = backtest(history, self.settings, until, refit_every, progress, audit)
        self._report(result.problems | unread)
        return result

    def plot(self, series: str | None = None) -> "go.Figure":
        """A Plotly fan chart of one series, or of the first twelve."""
        from tasks.report.charts import fan_chart, history_days

        data, table = self.data, self.predict()
        if series is not None and series not in data.names:
            raise SettingsError(f"there is no forecast for a series {series!r}")
        history = data.table(last=history_days(self.settings.horizon))
        return fan_chart(history, table if series is None else table[table["series"] == series])

    def save(self, path: str | PathLike[str]) -> None:
        """One file with the model and the history, so that a loaded copy can predict and update."""
        model, history = self._state()
        with replacing(Path(path)) as temporary:
            save_model(model, temporary, history)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        forecaster, model = cls(), load_model(Path(path))
        forecaster.settings, forecaster._fitted = model.settings, (model, load_history(Path(path)))
        return forecaster

    def _state(self) -> tuple[Model, Dataset]:
        if self._fitted is None:
            raise NightcastError("this Forecaster has no model yet: call fit or load first")
        return self._fitted

    def _read(self, *frames: Frame | None) -> tuple[Dataset, dict[str, str]]:
        readings = [None if frame is None else read_frame(frame) for frame in frames]
        series, drivers, known = (reading and reading.table for reading in readings)
        assert series is not None
        data = Dataset.from_tables(series, drivers, known)
        if self.country:
            from storage.exchanges import country_holidays

            years = series["date"].min().year, data.last_date.year + 10
            data = data.with_holidays(country_holidays(self.country, *years))
        return data, {name: why for reading in readings if reading for name, why in reading.problems.items()}

    def _report(self, problems: dict[str, str]) -> None:
        self.problems = problems
        if problems:
            name, reason = next(iter(problems.items()))
            more = f" (and {len(problems) - 1} more in .problems)" if len(problems) > 1 else ""
            warnings.warn(f"{name}: {reason}{more}", DataWarning, stacklevel=3)
