"""What the user may decide. Every default works without tuning."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

from nncore.errors import SettingsError

MAX_HORIZON = 1000
KINDS = ("price", "flow", "balance")


def _whole(value: Any, low: int, high: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high


def _number(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high


_LEGAL: dict[str, tuple[Callable[[Any], bool], str]] = {
    "horizon": (lambda v: _whole(v, 1, MAX_HORIZON), f"a whole number of days from 1 to {MAX_HORIZON}"),
    "kind": (lambda v: v in ("auto", *KINDS), "auto, price, flow or balance"),
    "seed": (lambda v: _whole(v, 0, 2**32 - 1), "a whole number from 0 to 4294967295"),
    "allowed_error": (lambda v: _number(v, 0.01, 2), "a number from 0.01 to 2"),
    "weights": (
        lambda v: isinstance(v, tuple | list) and len(v) == 4 and all(_number(w, 0, 10) for w in v),
        "four numbers from 0 to 10",
    ),
    "prune_threshold": (lambda v: _number(v, 0, 1), "a number from 0 to 1"),
}


@dataclass(frozen=True)
class Settings:
    """The problem statement.

    horizon: how many of the series' own days ahead to forecast.
    allowed_error: precision that is good enough, in standard deviations of the scaled target.
    weights: importance of non-uniformity, inconsistency, conversion error and class count.
    prune_threshold: a neuron weaker than this share of the strongest is tried for removal.
    """

    horizon: int = 1
    kind: Literal["auto", "price", "flow", "balance"] = "auto"
    seed: int = 0
    allowed_error: float = 0.1
    weights: tuple[float, float, float, float] = (0.25, 1.0, 1.0, 0.25)
    prune_threshold: float = 0.3

    def __post_init__(self) -> None:
        for name, (is_legal, accepted) in _LEGAL.items():
            value = getattr(self, name)
            if not is_legal(value):
                raise SettingsError(f"{name} is {value!r}; it must be {accepted}")
