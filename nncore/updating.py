"""Life after synthesis: take in new days, refit at the known structure, and defend the title."""

from dataclasses import dataclass, replace

import numpy as np

from nncore.arrays import Floats, to_day
from nncore.baselines import fit_baselines
from nncore.classes import Classes
from nncore.coding import Coding
from nncore.context import Context
from nncore.dataset import Dataset
from nncore.direct import Direct, DirectFit
from nncore.ensemble import coded_patterns, train_nets
from nncore.inputs.recipe import Recipe
from nncore.kernel import Patterns
from nncore.model import Model
from nncore.network import Network
from nncore.panel import Panel
from nncore.predictor import Predictor, hidden_inputs
from nncore.rows import join_rows, sliding_rows
from nncore.samples import Windows, sliding_windows, windows_of
from nncore.trainers.sufficiency import actualiser
from nncore.training import AdamW, fit, loss_of
from nncore.verification import Exam
from nncore.workers import with_serial_blas

_MOST_NEW, _SUFFICIENT_VALUES = 20_000, 2500
# Series to draw, and old patterns to rehearse. The starting net leaves the nets less to keep up with.
_LESSON, _LESSON_AFTER_STARTING_NET = (16, 1000), (4, 200)
_GENTLE_RATE = 2e-4
_FEWEST_CONTEST_DAYS, _CONTEST_ROWS = 5, 20_000


def linked_target(
    recipe: Recipe, windows: Windows, like: Direct | None = None
) -> tuple[DirectFit | None, Floats]:
    """The direct links, where the recipe has any, and the target that they leave for the nets."""
    if recipe.window:
        return None, windows.training_target()
    direct = windows.fit_direct(like)
    return direct, direct.residual


def refitted(predictor: Predictor, windows: Windows, seed: int) -> Predictor:
    """The same inputs, classes, sizes and epochs, with new weights."""
    direct, target = linked_target(predictor.recipe, windows, predictor.direct)
    classes, inputs = (
        Classes.of(target, predictor.classes.bounds),
        hidden_inputs(windows.sheet, predictor.hidden_keys),
    )
    coding = Coding.of(predictor.coding.design, inputs, target)
    patterns = coded_patterns(coding, inputs, target, classes)
    fits = train_nets(predictor.nets[0].sizes[1:-1], coding, classes, patterns, seed, predictor.epochs)
    return replace(
        predictor,
        direct=direct.direct if direct else None,
        coding=coding,
        # A regression keeps its errors on unseen days: those on its own patterns would flatter it.
        classes=predictor.classes if coding.target else classes,
        nets=tuple(found.net for found in fits),
        baselines=fit_baselines(windows.sheet, windows.rows.step, windows.outcomes),
    ).tempered(windows.rows)


@with_serial_blas
def refit(model: Model, data: Dataset) -> Model:
    """Fit the model's structure afresh to `data`."""
    settings, data = model.settings, model.context.complete(data)
    windows = sliding_windows(
        model.predictor.recipe, data, settings.horizon, np.random.default_rng(settings.seed)
    )
    predictor = refitted(model.predictor, windows, settings.seed)
    return Model.new(settings, model.record, model.served, predictor, data, model.chosen_through)


@with_serial_blas
def actualise(model: Model, data: Dataset) -> Model:
    """FORECAST's actualisation: one gentle pass over the new patterns, among old ones against forgetting.

    The sufficiency trainers take the new patterns alone, as published.
    """
    predictor, horizon = model.predictor, model.settings.horizon
    data = model.context.complete(data)
    rng = np.random.default_rng([model.settings.seed, to_day(data.last_date) % 2**32])
    series, rehearsed = _LESSON_AFTER_STARTING_NET if predictor.recipe.starting_net else _LESSON
    panel = _sufficient_part(data.series, to_day(model.trained_through), series, rng)
    new = sliding_rows(panel, horizon, _MOST_NEW, rng, panel.days > to_day(model.trained_through))
    if len(new):
        if not predictor.coding.design.has_zones:
            new = join_rows(new, sliding_rows(panel, horizon, max(rehearsed, len(new)), rng))
        windows = windows_of(predictor.recipe, replace(data, series=panel), new)
        if len(windows):
            target = predictor.net_frame(windows.sheet).to_target(windows.taught)
            inputs = hidden_inputs(windows.sheet, predictor.hidden_keys)
            patterns = coded_patterns(predictor.coding, inputs, target, predictor.classes)
            nets = tuple(_taught(net, predictor.coding, patterns, rng) for net in predictor.nets)
            predictor = replace(predictor, nets=nets)
    through = max(model.trained_through, data.last_date)
    return replace(
        model, predictor=predictor, trained_through=through, context=Context.of(data, predictor.recipe)
    )


def _sufficient_part(panel: Panel, after: int, series: int, rng: np.random.Generator) -> Panel:
    """Series move together, so a few, drawn anew each night, teach what a day has to teach."""
    renewed = np.flatnonzero(panel.last_days > after)
    if len(renewed):
        drawn = rng.permutation(renewed)[:series]
        panel = panel.select([panel.names[index] for index in drawn])
    return panel.tail(_SUFFICIENT_VALUES)


def _taught(net: Network, coding: Coding, patterns: Patterns, rng: np.random.Generator) -> Network:
    taught = fit(net, actualiser(coding.design) or AdamW(rate=_GENTLE_RATE), patterns, rng, epochs=1).net
    # A regression on plain values sits in so narrow a minimum that even a gentle step can leave it.
    return net if coding.target and loss_of(taught, patterns) > loss_of(net, patterns) else taught


@dataclass(frozen=True)
class Contest:
    promote: bool
    reason: str
    days: int = 0
    champion_loss: float | None = None
    challenger_loss: float | None = None


@with_serial_blas
def contest(champion: Model, challenger: Model, data: Dataset) -> Contest:
    """Compare on days that neither has seen.

    The champion enters with the weights of its last full fit; the challenger is refitted to stop before them.
    """
    cutoff = max(champion.synthesised_through, challenger.chosen_through)
    panel, rng = data.series, np.random.default_rng(challenger.settings.seed)
    rows = sliding_rows(panel, challenger.settings.horizon, _CONTEST_ROWS, rng, panel.days > to_day(cutoff))
    rows = rows[rows.origin >= to_day(cutoff)]
    days = len(np.unique(rows.day))
    if days < _FEWEST_CONTEST_DAYS:
        return Contest(
            False, f"only {days} days are unseen by both nets; a contest needs {_FEWEST_CONTEST_DAYS}", days
        )
    exam = Exam(panel, challenger.record.kind, rows, rows.outcomes(panel))

    def loss(model: Model) -> float:
        sheet = model.settled.recipe.sheet(model.context.complete(data), rows)
        return float(exam.losses(model.settled.quantiles(sheet, rows.step, model.served)).mean())

    held, challenged = loss(champion), loss(refit(challenger, data.until(cutoff)))
    promote = challenged < held
    reason = (
        f"the new net's loss was {challenged:.4f} and the champion's {held:.4f} "
        f"on the {days} days after {cutoff}, unseen by both"
    )
    return Contest(promote, reason, days, held, challenged)
