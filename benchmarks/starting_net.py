"""Trains the flows' starting net on generated panels. Adding real ones gained nothing on other real ones."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.datasets import to_long
from benchmarks.made_flows import made_flows
from nncore.arrays import Floats
from nncore.dataset import Dataset
from nncore.frame import compress
from nncore.inputs.recipe import FORMULAS, Recipe
from nncore.inputs.sheet import OTHERS, RECENT, UNTRAINED, Column, Sheet, Use
from nncore.inputs.starting_net import WEIGHTS, StartingNet, starting_shape
from nncore.kernel import make_patterns
from nncore.network import new_network
from nncore.samples import Windows, sliding_windows
from nncore.table import LEVELS
from nncore.training import AdamW
from nncore.workers import with_serial_blas

HIDDEN = (96, 64, 32)
PANELS, PATTERNS, PARTS = 24_000, 400, 20
HORIZONS = (2, 7, 14, 28, 28, 28, 56, 90, 365)
STEPS, BATCH, RATE, DECAY = 120_000, 1024, 0.0015, 0.1


@dataclass(frozen=True)
class Lessons:
    """Patterns of many panels. `columns` is (patterns, keys), in half precision to save memory."""

    keys: list[str]
    columns: Floats
    facts: Floats  # (patterns, 4): the anchor, the floor and the outcome, in scales, and a weight


def made_windows(count: int, rng: np.random.Generator) -> Iterator[Windows]:
    for _ in range(count):
        wide = made_flows(rng)
        data, horizon = Dataset.from_tables(to_long(wide)), min(rng.choice(HORIZONS), len(wide) // 3)
        yield sliding_windows(Recipe("flow", formulas=FORMULAS), data, horizon, rng, PATTERNS)


def lessons(panels: Iterable[Windows]) -> Lessons:
    parts = []
    for windows in panels:
        keys = [column.key for column in windows.sheet.columns]
        parts.append((windows.sheet.matrix(tuple(keys)).T.astype(np.float16, order="C"), _facts(windows)))
    return Lessons(keys, *map(np.concatenate, zip(*parts, strict=True)))


@with_serial_blas
def _part(seed: int, panels: int) -> Lessons:
    return lessons(made_windows(panels, np.random.default_rng([seed, PARTS])))


def made_lessons(panels: int) -> Lessons:
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        parts = list(pool.map(_part, range(PARTS), [panels // PARTS] * PARTS))
    columns, facts = np.concatenate([p.columns for p in parts]), np.concatenate([p.facts for p in parts])
    return Lessons(parts[0].keys, columns, facts)


def _facts(windows: Windows) -> Floats:
    """A miss counts by its size in the series' units, within limits, and all panels count alike."""
    frame, target = windows.sheet.frames[UNTRAINED], windows.training_target()
    anchor = (frame.anchor / frame.scale).clip(-1e3, 1e3)
    outcome = compress(anchor + target, 2)
    unit = pd.Series(frame.scale**2 * (np.abs(anchor) + 1))
    share = (unit / unit.groupby(windows.rows.series).transform("median")).clip(0.05, 4).to_numpy()
    weight = share / (2 * np.abs(anchor) + 2)
    usual_miss = (weight * np.abs(outcome - compress(anchor, 2)) + share / 3).mean()
    return np.column_stack([anchor, frame.floor, outcome, weight / usual_miss])


def loss_and_slopes(facts: Floats, location: Floats, log_spread: Floats) -> tuple[Floats, Floats, Floats]:
    """Pinball loss in the series' units, where a quantile stops at the floor. Also its two slopes."""
    anchor, floor, outcome, weight = facts.T
    levels = LEVELS[1:-1, None]
    away = starting_shape(levels) * np.exp(log_spread.clip(-5, 5))
    root = np.maximum(anchor + location + away, floor)
    miss = outcome - root * np.abs(root)
    side = 3 * weight * (levels - (miss < 0))
    slope = -2 * side * np.abs(root)
    return (side * miss).mean(axis=0), slope.mean(axis=0), (slope * away).mean(axis=0)


def untrained(sheet: Sheet, rng: np.random.Generator) -> StartingNet:
    def is_own(column: Column) -> bool:
        return column.group in (RECENT, OTHERS)

    columns = sorted(sheet.columns, key=lambda column: (is_own(column), column.group))
    moving, widening, traits = (
        [c for c in columns if use in c.use] for use in (Use.LOCATION, Use.SPREAD, Use.TRAIT)
    )
    # A calendar group's moves are not read, so that a job which drops the group is rid of them.
    inputs = sum(map(is_own, moving)) + len(widening + traits)
    network = new_network((inputs, *HIDDEN, len(moving + widening)), rng, output_activation="linear")
    return StartingNet(network, tuple(column.key for column in moving + widening + traits), len(moving))


@with_serial_blas
def starting_net(panels: int = PANELS, steps: int = STEPS) -> StartingNet:
    rng = np.random.default_rng(0)
    net, course = untrained(next(made_windows(1, rng)).sheet, rng), made_lessons(panels)
    network, trainer = net.network, AdamW(decay=DECAY, batch=BATCH, averaging=1)
    order = [course.keys.index(key) for key in net.keys]
    for step in range(steps):
        rows = rng.integers(len(course.facts), size=BATCH)
        columns, facts = course.columns[rows].T[order].astype(np.float32), course.facts[rows]
        inputs = net.inputs(columns)
        outputs = network.signals(inputs)[-1]
        terms = columns[: len(outputs)]
        moves, widths = np.split(outputs * terms, [net.moving])
        _, by_location, by_spread = loss_and_slopes(facts, moves.sum(axis=0), widths.sum(axis=0))
        terms[: net.moving] *= by_location
        terms[net.moving :] *= by_spread
        trainer.rate = RATE * min(20 * (step + 1) / steps, (1 + np.cos(np.pi * step / steps)) / 2)
        # The trainer lowers a squared error. Against these targets, that has the slopes of our loss.
        trainer.epoch(network, make_patterns(inputs, (outputs - terms).T), rng)
    return net


if __name__ == "__main__":
    starting_net().save(WEIGHTS)
