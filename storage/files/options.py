"""What a user can say about a table, and what reading it gives back."""

from __future__ import annotations

import json
import shlex
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from nncore.errors import DataError, SettingsError

if TYPE_CHECKING:
    import pandas as pd

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
Duplicates = Literal["first", "last", "sum", "mean"]

_CHOICES = {"date_order": DateOrder, "decimal": DecimalMark, "duplicates": Duplicates}


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a job-file key and, with hyphens, a flag. `None` means: work it out, or ask."""

    series: tuple[str, ...] = ()
    date_column: str | None = None
    series_column: str | None = None
    value_column: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    duplicates: Duplicates | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        names = (self.series,) if isinstance(self.series, str) else tuple(self.series or ())
        object.__setattr__(self, "series", names)
        for key, choices in _CHOICES.items():
            value, legal = getattr(self, key), get_args(choices)
            if value is not None and value not in legal:
                raise SettingsError(f"{key} must be one of {', '.join(map(repr, legal))}, not {value!r}.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise SettingsError(f"There is no text encoding {self.encoding!r}.") from None

    def for_inputs(self) -> ReadOptions:
        """The options that also hold for the other tables of a forecast, whose columns differ."""
        return ReadOptions(date_order=self.date_order, duplicates=self.duplicates, encoding=self.encoding)


def remedy(key: str, value: str) -> str:
    """An option as it is written on the command line and in the job file."""
    flag = f"--{key.replace('_', '-')} {shlex.quote(value)}"
    return f"{flag} (in a job file: {key} = {json.dumps(value, ensure_ascii=False)})"


class SeveralValueColumnsError(DataError):
    """A long table has a choice of `columns`; for a table of inputs, that is no error."""

    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """The long table, how it was read, and why each series that is not in it was held out."""

    table: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    value_column: str | None = None  # of a long table
