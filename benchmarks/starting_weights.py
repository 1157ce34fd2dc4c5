"""`python -m benchmarks.starting_weights DATA` fits the prices' starting weights."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from scipy.optimize import minimize

from benchmarks import training_sets
from nncore.arrays import Floats
from nncore.dataset import Dataset
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import UNTRAINED, Use
from nncore.inputs.starting_weights import TABLE
from nncore.samples import sliding_windows
from nncore.workers import with_serial_blas

HORIZONS = (1, 10)
PATTERNS = 20_000
PENALTY = 5e-4
USES = (Use.LOCATION, Use.SPREAD)


@dataclass(frozen=True)
class Lesson:
    keys: list[tuple[str, ...]]
    inputs: list[Floats]
    target: Floats


def lessons(tables: Iterable[pd.DataFrame]) -> list[Lesson]:
    found = []
    for table in tables:
        for horizon in HORIZONS:
            data, rng = Dataset.from_tables(table), np.random.default_rng(0)
            windows = sliding_windows(Recipe("price"), data, horizon, rng, PATTERNS)
            sheet = windows.sheet
            keys = [tuple(column.key for column in sheet.columns if use in column.use) for use in USES]
            target = sheet.frames[UNTRAINED].to_target(windows.outcomes)
            found.append(Lesson(keys, [sheet.matrix(names) for names in keys], target))
    return found


def loss_and_slopes(lesson: Lesson, weights: Floats, bias: Floats) -> tuple[float, Floats, Floats]:
    """The log of a logistic distribution's mean ranked probability score, which is twice its pinball loss."""
    moving, widening = np.split(weights.astype(np.float32), [len(lesson.keys[0])])
    spread = np.exp((widening @ lesson.inputs[1] + np.float32(bias[1])).clip(-5, 5))
    miss = (lesson.target - moving @ lesson.inputs[0] - np.float32(bias[0])) / spread
    loss = spread * (np.abs(miss) + 2 * np.log1p(np.exp(-np.abs(miss))) - 1)
    total, lean = loss.sum(dtype=np.float64), np.tanh(miss / 2)
    by_location, by_spread = -lean, loss - spread * miss * lean
    slopes = np.append(lesson.inputs[0] @ by_location, lesson.inputs[1] @ by_spread)
    return (
        float(np.log(total / len(loss))),
        slopes / total,
        np.array([by_location.sum(), by_spread.sum()]) / total,
    )


def fit(course: list[Lesson]) -> Floats:
    """Weights for all lessons, each with biases of its own."""
    count = sum(map(len, course[0].keys))

    def results(parameters: Floats) -> list[tuple[float, Floats, Floats]]:
        biases = parameters[count:].reshape(-1, 2)
        return [
            loss_and_slopes(one, parameters[:count], bias) for one, bias in zip(course, biases, strict=True)
        ]

    def objective(parameters: Floats) -> tuple[float, Floats]:
        losses, slopes, by_bias = zip(*results(parameters), strict=True)
        weights, penalty = parameters[:count], PENALTY * len(course)
        gradient = np.append(np.sum(slopes, axis=0) + 2 * penalty * weights, by_bias)
        return sum(losses) + penalty * weights @ weights, gradient

    best = minimize(objective, np.zeros(count + 2 * len(course)), jac=True, method="L-BFGS-B", tol=1e-7).x
    return np.asarray(best[:count])


def by_name(course: list[Lesson], weights: Floats) -> dict[str | None, dict[str, float]]:
    keys, rounded = course[0].keys, iter(weights.round(3).tolist())
    return {use.name: {key: next(rounded) for key in names} for use, names in zip(USES, keys, strict=True)}


@with_serial_blas
def main(data: Path) -> None:
    course = lessons(training_sets.prices(data))
    table = {"price": by_name(course, fit(course))}
    # Where prices will go does not carry over from one market or decade to the next.
    del table["price"][Use.LOCATION.name]
    TABLE.write_text(json.dumps(table, indent=1) + "\n")


if __name__ == "__main__":
    typer.run(main)
