"""The Python interface: the nightly flow's stages, without Prefect or MLflow."""

import warnings
from collections.abc import Callable
from dataclasses import fields, replace
from datetime import date, datetime
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pandas as pd

from nightcast.own_packages import own
from nncore.dataset import Dataset
from nncore.errors import DataError, NightcastError, SettingsError
from nncore.model import Model
from nncore.model_files import load_history, load_model, save_model
from nncore.screening import screen
from nncore.settings import Settings

with own("storage"):
    from storage.atomic import replacing
    from storage.countries import country_holidays
    from storage.files import Reading, ReadOptions
    from storage.frames import read_frame
    from storage.input_tables import problems_of, read_input

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from nncore.backtest import Backtest

Frame = pd.DataFrame | pd.Series


class DataWarning(UserWarning):
    """Some series were left out or need attention; `Forecaster.problems` has each reason."""


class _Fitted(NamedTuple):
    model: Model
    history: Dataset
    usable: Dataset


class Forecaster:
    """One net for all series of a frame: wide with dates as the index or a column, or long.

    `country` names public holidays, such as "GB" or "DE-BY". Other keywords are the job file's model keys.
    `drivers` are read only up to each origin; `known` inputs may run into the future.
    The methods that take a frame also take the reading options, such as `duplicates="sum"`.
    """

    def __init__(self, horizon: int = 1, *, country: str | None = None, **settings: Any) -> None:
        self.settings = Settings(horizon=horizon, **_checked(settings, Settings))
        self.country = country
        self.problems: dict[str, str] = {}
        self._fitted: _Fitted | None = None

    @property
    def model(self) -> Model:
        return self._state().model

    @property
    def data(self) -> Dataset:
        """The history of the series that can be forecast."""
        return self._state().usable

    def fit(
        self,
        frame: Frame,
        drivers: Frame | None = None,
        known: Frame | None = None,
        progress: Callable[[str], None] | None = None,
        audit: bool = False,
        **reading: Any,
    ) -> Self:
        """Run the whole synthesis. `audit` adds GJR-GARCH and the recursive error to its verification."""
        from nncore.stages import synthesise

        history, unread = self._read(frame, drivers, known, reading)
        usable, problems = screen(history, self.settings)
        self._fitted = _Fitted(synthesise(usable, self.settings, progress, audit), history, usable)
        self._report(problems | unread)
        return self

    def update(
        self, frame: Frame, drivers: Frame | None = None, known: Frame | None = None, **reading: Any
    ) -> Self:
        """Take in new days, keeping the structure. Frames may hold just those days or the whole history."""
        from nncore.updating import actualise

        model, history, _ = self._state()
        newer, unread = self._read(frame, drivers, known, reading, history.names)
        history = history.merged(newer)
        usable, problems = screen(history, self.settings)
        self._fitted = _Fitted(actualise(model, usable), history, usable)
        self._report(problems | unread)
        return self

    def predict(self) -> pd.DataFrame:
        """The forecast table for the `horizon` days after each series' last value."""
        return self.model.predict(self.data)

    def likeliest(self, k: int = 1) -> pd.DataFrame:
        """Each forecast's `k` likeliest classes: `series, date, step, rank, low, high, probability`."""
        return self.model.likeliest(self.data, k)

    def backtest(
        self,
        frame: Frame,
        train_until: date | str,
        refit_every: int | None = None,
        drivers: Frame | None = None,
        known: Frame | None = None,
        progress: Callable[[str], None] | None = None,
        audit: bool = False,
        map_folds: Callable[..., Any] = map,
        **reading: Any,
    ) -> "Backtest":
        """Train through a date, then forecast from it and from every `horizon`-th day after it."""
        from nncore.backtest import backtest

        try:
            until = datetime.fromisoformat(str(train_until)).date()
        except ValueError:
            raise SettingsError(
                f"train_until is {train_until!r}; it must be a date such as 2024-01-31"
            ) from None
        history, unread = self._read(frame, drivers, known, reading)
        result = backtest(history, self.settings, until, refit_every, progress, audit, map_folds)
        self._report(result.problems | unread)
        return result

    def plot(self, series: str | None = None) -> "go.Figure":
        """A Plotly fan chart of one series, or of the first twelve."""
        with own("tasks"):
            from tasks.report.charts import fan_chart, history_days

        data, table = self.data, self.predict()
        if series is not None and series not in data.names:
            raise SettingsError(f"there is no forecast for a series {series!r}")
        history = data.table(last=history_days(self.settings.horizon))
        return fan_chart(history, table if series is None else table[table["series"] == series])

    def save(self, path: str | PathLike[str]) -> None:
        """One file with the model and the history, so that a loaded copy can predict and update."""
        model, history, _ = self._state()
        with replacing(Path(path)) as temporary:
            save_model(model, temporary, history)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        forecaster, model, history = cls(), load_model(Path(path)), load_history(Path(path))
        usable, forecaster.problems = screen(history, model.settings)
        forecaster.settings, forecaster._fitted = model.settings, _Fitted(model, history, usable)
        return forecaster

    def _state(self) -> _Fitted:
        if self._fitted is None:
            raise NightcastError("this Forecaster has no model yet: call fit or load first")
        return self._fitted

    def _read(
        self,
        frame: Frame,
        drivers: Frame | None,
        known: Frame | None,
        reading: dict[str, Any],
        fitted_names: tuple[str, ...] = (),
    ) -> tuple[Dataset, dict[str, str]]:
        options = ReadOptions(**_checked(reading, ReadOptions))
        main = read_frame(frame, options)
        names = {*fitted_names, *main.table["series"].cat.categories.tolist()}
        inputs = _input("drivers", drivers, options, names), _input("known", known, options, names)
        driving, ahead = (found.table if found else None for found in inputs)
        data = Dataset.from_tables(main.table, driving, ahead)
        if self.country:
            years = main.table["date"].min().year, data.last_date.year + 10
            data = data.with_holidays(country_holidays(self.country, *years))
        elif self._fitted:  # a loaded model knows its holidays, but not their country
            data = replace(data, holidays=self._fitted.history.holidays)
        return data, problems_of(main, *inputs)

    def _report(self, problems: dict[str, str]) -> None:
        self.problems = problems
        if problems:
            name, reason = next(iter(problems.items()))
            more = f" (and {len(problems) - 1} more in .problems)" if len(problems) > 1 else ""
            warnings.warn(f"{name}: {reason}{more}", DataWarning, stacklevel=3)


def _input(role: str, frame: Frame | None, options: ReadOptions, series: set[str]) -> Reading | None:
    if frame is None:
        return None
    title = "input" if role == "known" else None
    try:
        return read_input(partial(read_frame, frame), options.for_inputs(), series, title)
    except DataError as error:
        raise DataError(f"{role}: {error}") from None


def _checked(keywords: dict[str, Any], target: type[Settings | ReadOptions]) -> dict[str, Any]:
    legal = [field.name for field in fields(target)]
    if unknown := [key for key in keywords if key not in legal]:
        raise SettingsError(f"there is no option {unknown[0]!r}; there are {', '.join(legal)}")
    return keywords
