"""The published training rules, on the one kernel. `nncore.training.fit` runs any of them."""

from dataclasses import fields, replace
from typing import Any

from nncore.presets import Design
from nncore.trainers.batch import AdaptiveMomentum, BoldDriver, GradientDescent, SearchThenConverge
from nncore.trainers.levenberg import LevenbergMarquardt
from nncore.trainers.online import Backpropagation, Delta, Perceptron
from nncore.trainers.sufficiency import BatchSufficiency, Sufficiency
from nncore.training import AdamW, Trainer

TRAINERS: dict[str, Any] = {
    rule.name: rule
    for rule in (
        AdamW, GradientDescent, BoldDriver, SearchThenConverge, AdaptiveMomentum, LevenbergMarquardt,
        Backpropagation, Perceptron, Delta, Sufficiency, BatchSufficiency,
    )
}  # fmt: skip

__all__ = [
    "TRAINERS", "AdaptiveMomentum", "Backpropagation", "BatchSufficiency", "BoldDriver", "Delta",
    "GradientDescent", "LevenbergMarquardt", "Perceptron", "SearchThenConverge", "Sufficiency", "trainer_for",
]  # fmt: skip
# A sigmoid output damps its error, so plain descent needs a longer step. Cross-entropy bears one too.
_SIGMOID_BOOST, _BATCH_SOFTMAX_BOOST = 20, 5


def trainer_for(design: Design, adamw: AdamW) -> Trainer:
    """A fresh trainer, with those of the design's figures that it has a use for."""
    trainer = adamw if design.trainer == AdamW.name else TRAINERS[design.trainer]()
    if design.output == "sigmoid" and isinstance(trainer, GradientDescent | Backpropagation):
        trainer.rate *= _SIGMOID_BOOST
    if design.output == "softmax" and isinstance(trainer, GradientDescent):
        trainer.rate *= _BATCH_SOFTMAX_BOOST
    figures = {"rate": design.rate, "momentum": design.momentum, "margins": design.margins}
    usable = {field.name for field in fields(trainer)}
    return replace(trainer, **{name: v for name, v in figures.items() if v is not None and name in usable})
