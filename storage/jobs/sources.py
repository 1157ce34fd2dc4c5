"""Where a job's series come from, as the job file describes it."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from storage.files import Reading, ReadOptions, read_series
from storage.files.grid import find_name, split_names
from storage.jobs.section import Section, as_list

MOST_SYMBOLS = 5000
_SYMBOL = re.compile(r"[A-Z0-9^][A-Z0-9.=^&_-]{0,31}")
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}[0-9]")


def yahoo_symbol(written: str) -> str:
    """yfinance puts a symbol into the URL unchecked, and answers an ISIN with a guess."""
    symbol = written.strip().upper()
    if not _SYMBOL.fullmatch(symbol) or _ISIN.fullmatch(symbol):
        raise ValueError(
            f"{written!r} is not a Yahoo symbol. Write each as finance.yahoo.com shows it, "
            "such as AAPL, BRK-B, ETE.AT, ^GSPC or EURUSD=X."
        )
    return symbol


class YahooSource(Section):
    type: Literal["yahoo"]
    symbols: Annotated[
        tuple[Annotated[str, AfterValidator(yahoo_symbol)], ...],
        BeforeValidator(as_list),
        Field(max_length=MOST_SYMBOLS),
    ]
    start: date = Field(date(2000, 1, 1), strict=False)

    @field_validator("symbols")
    @classmethod
    def _distinct(cls, symbols: tuple[str, ...]) -> tuple[str, ...]:
        if not symbols:
            raise ValueError('Name at least one symbol, such as ["AAPL"].')
        return tuple(dict.fromkeys(symbols))

    @field_validator("start", mode="before")
    @classmethod
    def _not_a_number(cls, start: Any) -> Any:
        if isinstance(start, int):
            raise ValueError("Write a whole date, such as 2010-01-01.")
        return start

    @property
    def names(self) -> tuple[str, ...]:
        return self.symbols

    @property
    def identity(self) -> str:
        return _digest(self.type, self.start)

    def asked_among(self, names: Collection[str]) -> set[str]:
        return set(self.symbols).intersection(names)

    def only(self, name: str) -> Self:
        return self.model_copy(update={"symbols": (name,)})


class _TableSource(Section):
    inlined: ClassVar = {"options": ReadOptions}

    options: ReadOptions

    @field_validator("options", mode="before")
    @classmethod
    def _one_or_many_series(cls, options: dict[str, Any]) -> dict[str, Any]:
        return options | {"series": as_list(options.get("series", []))}

    @property
    def names(self) -> tuple[str, ...]:
        """The series asked for; none means all."""
        return self.options.series

    def asked_among(self, names: Collection[str]) -> set[str]:
        """As the reader finds them: in any letter case, and split at commas."""
        asked = split_names(self.names, names) or names
        return {found for name in asked if (found := name if name in names else find_name(name, names))}

    def _identity(self, *place: str) -> str:
        default = asdict(ReadOptions())
        chosen = asdict(replace(self.options, series=()))
        return _digest(*place, {key: value for key, value in chosen.items() if value != default[key]})


class FileSource(_TableSource):
    type: Literal["file"]
    path: Path
    _written: str = ""

    @model_validator(mode="after")
    def _start_at_job_file(self, info: ValidationInfo) -> Self:
        if not self._written:
            self._written = self.path.as_posix()
            self.__dict__["path"] = (info.context or {}).get("folder", Path()) / self.path.expanduser()
        return self

    @property
    def identity(self) -> str:
        return self._identity(self._written)

    def read(self) -> Reading:
        return read_series(self.path, self.options)


class SqlSource(_TableSource):
    type: Literal["sql"]
    url_env: str
    query: str = Field(min_length=1)

    @field_validator("url_env")
    @classmethod
    def _a_name_not_a_url(cls, name: str) -> str:
        if not name.isidentifier():
            raise ValueError('Name the environment variable that holds the URL, such as "SALES_DB_URL".')
        return name

    @property
    def identity(self) -> str:
        return self._identity(self.url_env, " ".join(self.query.split()))

    def read(self) -> Reading:
        from storage.sql import read_query

        return read_query(self.url_env, self.query, self.options)


Source = Annotated[YahooSource | FileSource | SqlSource, Field(discriminator="type")]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
