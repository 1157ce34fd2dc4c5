"""What each stage found, as plain values that go into a model's JSON, MLflow and the report."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["price", "flow", "balance"]


@dataclass(frozen=True)
class PartitionScore:
    """One candidate way to cut the target into classes. Every figure is better when smaller."""

    name: str
    classes: int
    non_uniformity: float
    inconsistency: float
    conversion_error: float
    criterion: float
    chosen: bool


@dataclass(frozen=True)
class InputWorth:
    """The share of validation loss that an input group saves; 0.02 is 2%."""

    group: str
    is_driver: bool
    worth: float
    kept: bool


@dataclass(frozen=True)
class Epoch:
    """One epoch of a fit; `neurons` is the hidden size after any accepted change."""

    neurons: int
    training_loss: float
    validation_loss: float


@dataclass(frozen=True)
class StructureChange:
    epoch: int
    action: Literal["split", "remove"]
    count: int
    accepted: bool


@dataclass(frozen=True)
class Scores:
    """One forecaster on the unseen days. A figure that does not apply is None."""

    pinball: float
    mase: float
    nmse_one_step: float | None
    nmse_recursive: float | None
    coverage_80: float
    coverage_90: float
    direction: float | None


@dataclass(frozen=True)
class Verification:
    """The net beside its baselines on days that chose nothing. Dates are ISO."""

    first_date: str
    last_date: str
    days: int
    scores: dict[str, Scores]  # by "net" and by each baseline's name
    baseline: str  # the strongest baseline that can be served; skill is measured against it
    skill: float  # 1 - net's pinball loss / baseline's
    skill_low: float  # 90% confidence bounds
    skill_high: float
    p_value: float  # one-sided, for "the net is no better than the baseline"
    direction_p_value: float  # one-sided, for "no better than always naming the commoner direction"
    skill_by_series: dict[str, float]
    calibration: list[float]  # share of outcomes at or under each of the net's quantiles

    @property
    def has_skill(self) -> bool:
        return self.p_value < 0.05

    @property
    def has_direction_skill(self) -> bool:
        return self.direction_p_value < 0.05


@dataclass(frozen=True)
class Record:
    """Everything that a full synthesis found."""

    kind: Kind
    kind_losses: dict[str, float]  # validation loss of each kind that `auto` tried, the best being 1
    patterns: int
    partitions: list[PartitionScore]
    inputs: list[InputWorth]
    neuron_bounds: tuple[float, float]
    hidden: tuple[int, ...]
    synthesis_epochs: list[Epoch]
    changes: list[StructureChange]
    training_epochs: list[Epoch]
    verification: Verification
