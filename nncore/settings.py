"""What the user may decide. Every default works without tuning."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal

from nncore.errors import SettingsError
from nncore.presets import BUDGETS, PARTITIONS, PRESETS, Design, design_of

MAX_HORIZON = 1000
KINDS = ("price", "flow", "balance")
_Rule = tuple[Callable[[Any], bool], str]


def _whole(low: int, high: int, unit: str = "") -> _Rule:
    return (
        lambda v: isinstance(v, Integral) and not isinstance(v, bool) and low <= int(v) <= high,
        f"a whole number{unit} from {low} to {high}",
    )


def _number(low: float, high: float) -> _Rule:
    return (
        lambda v: (
            isinstance(v, Real) and not isinstance(v, bool) and math.isfinite(v) and low <= float(v) <= high
        ),
        f"a number from {low:g} to {high:g}",
    )


def _one_of(*names: str) -> _Rule:
    return lambda v: isinstance(v, str) and v in names, f"{', '.join(names[:-1])} or {names[-1]}"


def _several(counts: Collection[int], item: _Rule, accepted: str) -> _Rule:
    return lambda v: isinstance(v, tuple | list) and len(v) in counts and all(map(item[0], v)), accepted


_LEGAL: dict[str, _Rule] = {
    "horizon": _whole(1, MAX_HORIZON, " of days"),
    "kind": _one_of("auto", *KINDS),
    "seed": _whole(0, 2**32 - 1),
    "allowed_error": _number(0.01, 2),
    "weights": _several([4], _number(0, 10), "four numbers from 0 to 10"),
    "prune_threshold": _number(0, 1),
    "preset": _one_of(*PRESETS),
}
_LEGAL_CHOICES: dict[str, _Rule] = {
    "trainer": _one_of(*BUDGETS),
    "hidden": _several(
        range(3), _whole(1, 512), "a list of up to two layer sizes from 1 to 512, such as [9]"
    ),
    "activation": _one_of("relu", "tanh", "sigmoid"),
    "slope": _number(0.01, 100),
    "head": _one_of("classes", "regression"),
    "output": _one_of("softmax", "sigmoid", "linear", "step", "sign"),
    "partition": _one_of(*PARTITIONS),
    "scaling": _one_of("none", "min-max", "equalising"),
    "window": _whole(0, 250, " of days"),
    "epochs": _whole(1, 100_000),
    "rate": _number(1e-9, 1000),
    "momentum": _number(0, 0.999),
    "goal": _number(0, 100),
    "margins": _several([2], _number(0.001, 0.499), "two numbers from 0.001 to 0.499"),
}


@dataclass(frozen=True)
class Settings:
    """The problem statement.

    horizon: how many of the series' own days ahead to forecast.
    allowed_error: precision that is good enough, in standard deviations of the scaled target.
    weights: importance of non-uniformity, inconsistency, conversion error and class count.
    prune_threshold: a neuron weaker than this share of the strongest is tried for removal.
    preset: a whole system. Each later field replaces one of its choices; None keeps the preset's.
    """

    horizon: int = 1
    kind: Literal["auto", "price", "flow", "balance"] = "auto"
    seed: int = 0
    allowed_error: float = 0.1
    weights: tuple[float, float, float, float] = (0.25, 1.0, 1.0, 0.1)
    prune_threshold: float = 0.3
    preset: str = "default"
    trainer: str | None = None
    hidden: tuple[int, ...] | None = None
    activation: str | None = None
    slope: float | None = None
    head: str | None = None
    output: str | None = None
    partition: str | None = None
    scaling: str | None = None
    window: int | None = None
    epochs: int | None = None
    rate: float | None = None
    momentum: float | None = None
    goal: float | None = None
    margins: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        for name, (is_legal, accepted) in (_LEGAL | _LEGAL_CHOICES).items():
            value = getattr(self, name)
            if not (is_legal(value) or (value is None and name in _LEGAL_CHOICES)):
                raise SettingsError(f"{name} is {value!r}; it must be {accepted}")
            if isinstance(value, list):
                object.__setattr__(self, name, tuple(value))
        _ = self.design  # refuses choices that conflict

    @property
    def design(self) -> Design:
        chosen = {name: value for name in _LEGAL_CHOICES if (value := getattr(self, name)) is not None}
        return design_of(self.preset, chosen)

    def with_preset(self, preset: str) -> "Settings":
        """The same problem, solved by a preset as it comes."""
        choices: dict[str, Any] = dict.fromkeys(_LEGAL_CHOICES) | {"preset": preset}
        return replace(self, **choices)
