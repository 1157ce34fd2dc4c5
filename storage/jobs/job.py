"""One job of the job file."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from nncore.settings import Settings
from storage.countries import country_code
from storage.jobs.section import Section, as_list, suggestion
from storage.jobs.sources import Source, YahooSource


class Schedule(Section):
    cron: str
    timezone: str = "UTC"

    @field_validator("cron")
    @classmethod
    def _five_fields(cls, cron: str) -> str:
        accepted = 'Give minute, hour, day, month and weekday, such as "30 1 * * 2-6".'
        if len(cron.split()) != 5:
            raise ValueError(f"{cron!r} does not have five fields. {accepted}")
        try:
            CronSim(cron, datetime(2000, 1, 1))
        except CronSimError as error:
            raise ValueError(f"{error} in {cron!r}. {accepted}") from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            hint = suggestion(zone, available_timezones())
            raise ValueError(
                f'Unknown time zone {zone!r}.{hint} Give an IANA name, such as "Europe/Athens".'
            ) from None
        return zone


class Job(Section):
    inlined: ClassVar = {"settings": Settings}
    internal: ClassVar = ("name", "series")

    name: str = ""
    series: str | None = None  # the one series of a job that `per_series` made
    source: Source
    drivers: Annotated[tuple[Source, ...], BeforeValidator(as_list)] = ()
    known: Annotated[tuple[Source, ...], BeforeValidator(as_list)] = ()
    ignore: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    country: str | None = None
    schedule: Schedule | None = None
    per_series: bool = False
    resynthesize_every: int = Field(30, ge=1, strict=True)
    keep_nights: int = Field(30, ge=1, strict=True)
    settings: Settings

    @property
    def group(self) -> str:
        """The name in the job file, which the jobs made by `per_series` share."""
        return self.name.partition(".")[0]

    @classmethod
    def defaults(cls, written: Mapping[str, Any]) -> dict[str, Any]:
        source = written.get("source")
        return {"kind": "price"} if isinstance(source, dict) and source.get("type") == "yahoo" else {}

    @field_validator("settings", mode="before")
    @classmethod
    def _in_their_own_words(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Settings state their legal ranges better than a type error would."""
        with suppress(TypeError):
            Settings(**given)
        return given

    @field_validator("ignore")
    @classmethod
    def _symbols_in_any_case(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        source = info.data.get("source")
        symbols = source.symbols if isinstance(source, YahooSource) else ()
        return tuple(name.upper() if name.upper() in symbols else name for name in names)

    @field_validator("country")
    @classmethod
    def _known_country(cls, country: str) -> str:
        return country_code(country)
