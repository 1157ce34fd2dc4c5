"""Our default and the published systems, as choices on one net, one gradient and one training loop."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from nncore.errors import SettingsError
from nncore.network import Activation
from nncore.scaling import Scaling

Head = Literal["classes", "regression"]
PARTITIONS = ("any", "merged", "normal scores", "equal shares", "equal widths", "Kohonen")
MARGINS = (0.3, 0.02)  # "on" lies within the first of 1, "off" within the second of 0
# For each trainer, its most epochs and how many it may spend without a gain on validation.
BUDGETS = {
    "adamw": (30, 2),
    "gradient-descent": (300, 100),
    "bold-driver": (300, 100),
    "search-then-converge": (300, 100),
    "adaptive-momentum": (300, 100),
    "levenberg-marquardt": (100, 6),
    "backpropagation": (100, 6),
    "perceptron": (100, 6),
    "delta": (100, 6),
    "sufficiency": (100, 6),
    "sufficiency-batch": (300, 100),
}


@dataclass(frozen=True)
class Design:
    """A preset with the user's own choices applied. None leaves a figure to the trainer or to synthesis."""

    trainer: str = "adamw"
    window: int = 0  # past values as inputs, with no direct links; 0 stands for our own inputs
    scaling: Scaling = "none"
    head: Head = "classes"
    partition: str = "any"  # the family of candidates that the classes come from
    hidden: tuple[int, ...] | None = None
    sizing: Literal["grow", "grid", "share of inputs"] = "grow"
    searcher: str = "adamw"  # the trainer of the nets that sizing tries
    activation: Activation = "relu"
    output: Activation = "softmax"
    slope: float = 1.0
    uniform: float | None = None  # reach of the first weights
    ensemble: bool = True
    epochs: int | None = None
    rate: float | None = None
    momentum: float | None = None
    goal: float = 0.0
    margins: tuple[float, float] = MARGINS

    @property
    def has_zones(self) -> bool:
        return self.trainer.startswith("sufficiency")


_PUBLISHED = Design(scaling="min-max", activation="sigmoid", output="sigmoid", uniform=0.3, ensemble=False)
_REGRESSION = replace(_PUBLISHED, head="regression", output="linear")
PRESETS = {
    "default": Design(),
    "forecast": replace(
        _PUBLISHED, trainer="sufficiency", searcher="sufficiency", window=10, partition="merged"
    ),
    "thesis": replace(_REGRESSION, trainer="levenberg-marquardt", window=1, hidden=(9,)),
    "rouble": replace(_REGRESSION, trainer="backpropagation", window=10, sizing="share of inputs", rate=0.05),
    "two-layer": replace(
        _PUBLISHED, trainer="backpropagation", window=10, hidden=(16, 16), partition="equal widths", rate=0.5
    ),
    "classical": Design(
        trainer="backpropagation",
        searcher="backpropagation",
        partition="equal widths",
        sizing="grid",
        ensemble=False,
    ),
}
# What a trainer needs of the net, unless the user says otherwise.
_IMPLIED: dict[str, dict[str, Any]] = {
    "levenberg-marquardt": {"head": "regression"},
    "perceptron": {"head": "classes", "hidden": (), "output": "step"},
    "delta": {"hidden": (), "output": "linear"},
    "sufficiency": {"head": "classes", "output": "sigmoid", "activation": "sigmoid"},
    "sufficiency-batch": {"head": "classes", "output": "sigmoid", "activation": "sigmoid"},
}
_THRESHOLDS = ("step", "sign")


def design_of(preset: str, chosen: dict[str, Any]) -> Design:
    design = PRESETS[preset]
    if chosen.get("trainer", design.trainer) != design.trainer:
        # The preset's rate and search belong to its own trainer.
        design = replace(design, rate=None, searcher="adamw", **_IMPLIED.get(chosen["trainer"], {}))
    head = chosen.get("head", design.head)
    if head != PRESETS[preset].head:
        design = replace(design, searcher="adamw")
    if head == "regression":
        design = replace(design, output="linear")
    elif design.head == "regression":
        design = replace(design, output="sigmoid")
    design = replace(design, **chosen)
    if design.trainer == "levenberg-marquardt" and design.output == "softmax" and "output" not in chosen:
        design = replace(design, output="sigmoid")
    if conflict := _conflict(design):
        raise SettingsError(conflict)
    return design


def _conflict(design: Design) -> str | None:
    trainer, output = design.trainer, design.output
    single_layer = trainer in ("perceptron", "delta")
    if single_layer and design.hidden != ():
        return f"the trainer {trainer} is for nets without a hidden layer; leave hidden out"
    if trainer == "perceptron" and output not in _THRESHOLDS:
        return "the trainer perceptron needs the head classes, with the output step or sign"
    if output in _THRESHOLDS and not single_layer:
        return f"the output {output} has no gradient; use the trainer perceptron or delta"
    if design.head == "regression" and output not in ("linear", "sigmoid"):
        return f"the head regression needs the output linear or sigmoid, not {output}"
    if design.has_zones and (design.head == "regression" or output == "softmax"):
        return f"the trainer {trainer} needs the head classes, with the output sigmoid or linear"
    if trainer == "levenberg-marquardt" and output == "softmax":
        return "the trainer levenberg-marquardt needs a squared error; use the output sigmoid or linear"
    return None
