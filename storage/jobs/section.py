"""What every table of the job file shares: strict keys, and mistakes put into words."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # Fields that hold a dataclass whose own fields are written directly in this table.
    inlined: ClassVar[dict[str, Any]] = {}
    # Fields that the file may not set.
    internal: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def accepted_keys(cls) -> list[str]:
        inner = [field.name for dataclass in cls.inlined.values() for field in fields(dataclass)]
        return [key for key in (*cls.model_fields, *inner) if key not in (*cls.inlined, *cls.internal)]

    @classmethod
    def defaults(cls, written: Mapping[str, Any]) -> dict[str, Any]:
        """Defaults that depend on the other keys."""
        return {}

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        accepted = cls.accepted_keys()
        if unknown := [key for key in written if key not in accepted]:
            named = " ".join(f"Unknown key {key!r}.{suggestion(key, accepted)}" for key in unknown)
            raise ValueError(f"{named} Accepted keys: {', '.join(accepted)}.")
        given = cls.defaults(written) | written
        for name, dataclass in cls.inlined.items():
            given[name] = {key.name: given.pop(key.name) for key in fields(dataclass) if key.name in given}
        return given


def suggestion(word: str, accepted: Iterable[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in accepted}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""


def as_list(value: Any) -> Any:
    """Lets one item stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]
