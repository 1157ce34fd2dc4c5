"""The two heads: from values to a net's inputs and targets, and from its outputs back. Needs only NumPy."""

from dataclasses import dataclass, replace

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.classes import Classes
from nncore.presets import Design
from nncore.scaling import Scaler

# Outputs that are all off, or one alone on, must still give a distribution.
_DOUBT = 0.005


@dataclass(frozen=True, eq=False)
class Coding:
    """With a `target` scaler the head is a regression: its one output moves the forecast, and the classes
    describe its errors. Otherwise the net has an output for each class.
    """

    design: Design
    inputs: Scaler | None = None
    target: Scaler | None = None

    @classmethod
    def of(cls, design: Design, inputs: Floats, target: Floats) -> "Coding":
        scaled, target_scaler = design.scaling != "none", None
        if design.head == "regression":
            bounded = scaled or design.output == "sigmoid"
            target_scaler = Scaler.of(
                target[:, None] if bounded else np.array([[0.0], [1.0]]), design.scaling
            )
        return cls(design, Scaler.of(inputs, design.scaling) if scaled else None, target_scaler)

    def net_inputs(self, inputs: Floats) -> Floats:
        return self.inputs.scaled(inputs) if self.inputs else inputs

    def net_targets(self, target: Floats, classes: Classes) -> tuple[Floats, Ints]:
        """A table of targets, and each pattern's row in it."""
        if self.target:
            return self.target.scaled(target[:, None]), np.arange(len(target))
        table = classes.soft_targets() if self.design.output == "softmax" else np.eye(len(classes))
        return 2 * table - 1 if self.design.output == "sign" else table, classes.labels(target)

    def resting_bias(self, classes: Classes) -> Floats:
        """Output biases with which a net that knows nothing gives the sample's own distribution."""
        usual = self.target.scaled(classes.value_at(np.array([[0.5]])))[0] if self.target else classes.shares
        if self.design.output == "softmax":
            return np.log(usual)
        if self.design.output == "sigmoid":
            usual = usual.clip(1e-4, 1 - 1e-4)
            return np.log(usual / (1 - usual)) / self.design.slope
        return usual if self.design.output == "linear" else np.zeros(len(usual))

    def searching(self) -> "Coding":
        """For the nets that are tried while the hidden layer is sized."""
        design = self.design
        if design.trainer == design.searcher:
            return self
        return replace(self, design=replace(design, trainer=design.searcher, rate=None, epochs=None))

    def probabilities(self, outputs: Floats, classes: Classes) -> Floats:
        if self.design.output == "softmax":
            return outputs
        off = self.design.margins[1] if self.design.has_zones else 0
        strengths = (outputs - off).clip(0, 1) + _DOUBT * classes.shares
        return strengths / strengths.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]
