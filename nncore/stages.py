"""The method, one function a stage. The nightly flow and the quick path both call these."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nncore.arrays import Floats, to_date
from nncore.audit import audited
from nncore.baselines import fit_baselines
from nncore.calibration import calibrated_spread
from nncore.classes import Classes
from nncore.coding import Coding
from nncore.dataset import Dataset
from nncore.direct import DirectFit
from nncore.ensemble import coded_patterns, train_nets
from nncore.errors import DataError
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import DRIVER, KNOWN, Use
from nncore.kernel import Patterns, some_patterns
from nncore.kinds import choose_kind
from nncore.model import Model
from nncore.partitions import Partition, choose_partition
from nncore.predictor import NET, Predictor, hidden_inputs
from nncore.record import Epoch, InputWorth, Record, Verification
from nncore.samples import Windows, period_ends, sliding_windows
from nncore.settings import Settings
from nncore.sizing import sized
from nncore.structure import Synthesis, neuron_bounds
from nncore.updating import linked_target, refitted
from nncore.verification import Exam, assess
from nncore.workers import with_serial_blas

Progress = Callable[[str], None]
_SUFFICIENT_PATTERNS = 20_000
# The starting net leaves little to find: the patterns that growth sees, and that all epochs show together.
_GROWTH_PATTERNS, _SHOWN_PATTERNS = 4000, 50_000


@dataclass(frozen=True, eq=False)
class Sample:
    """The first `training` windows train, those up to `seen` validate, and later ones are set aside."""

    data: Dataset
    settings: Settings
    recipe: Recipe
    kind_losses: dict[str, float]
    windows: Windows
    training: int
    seen: int
    last_seen_day: int
    direct: DirectFit | None
    hidden_keys: tuple[str, ...]
    inputs: Floats
    target: Floats  # what the direct links leave for the nets
    coding: Coding

    def patterns(self, classes: Classes, most: int | None = None) -> tuple[Patterns, Patterns]:
        """For training and for validation, each thinned evenly to at most `most`."""
        everything = coded_patterns(self.coding, self.inputs, self.target, classes)
        training, validation = (
            some_patterns(everything, slice(start, stop, -((start - stop) // most) if most else 1))
            for start, stop in ((0, self.training), (self.training, self.seen))
        )
        return training, validation

    def unseen(self) -> tuple[Windows, Exam]:
        """Forecasts that start on or after the last day that fitted or chose anything."""
        later = self.windows[self.seen :]
        fair = later.rows.origin >= self.last_seen_day
        windows = Windows(later.rows[fair], later.sheet[fair], later.outcomes[fair])
        return windows, Exam(self.data.series, self.recipe.kind, windows.rows, windows.outcomes)


@dataclass(frozen=True, eq=False)
class Structure:
    partition: Partition
    synthesis: Synthesis


@dataclass(frozen=True, eq=False)
class Trained:
    structure: Structure
    predictor: Predictor
    history: list[Epoch]


@with_serial_blas
def build_samples(data: Dataset, settings: Settings) -> Sample:
    """Choose the kind and the input groups, and build the patterns."""
    rng = np.random.default_rng(settings.seed)
    last_training_day, last_seen_day = period_ends(data, settings.horizon)
    if settings.kind == "auto":
        kind, kind_losses = choose_kind(data.until(to_date(last_seen_day)), settings.horizon, rng)
    else:
        kind, kind_losses = settings.kind, {}
    recipe = Recipe.with_all_inputs(kind, data, settings.design.window)
    windows = sliding_windows(recipe, data, settings.horizon, np.random.default_rng(settings.seed))
    seen = windows[: windows.count_through(last_seen_day)]
    direct, target = linked_target(recipe, seen)
    kept = (
        direct.kept
        if direct
        else {column.group for column, values in seen.sheet.columns.items() if values.any()}
    )
    keys = tuple(c.key for c in seen.sheet.columns if Use.HIDDEN in c.use and c.group in kept)
    inputs = hidden_inputs(seen.sheet, keys)
    # Series that all began lately leave few patterns before a cut that is made by days.
    training = int(np.clip(windows.count_through(last_training_day), len(seen) // 2, len(seen) - 1))
    return Sample(
        data, settings, recipe.keeping(kept), kind_losses, windows,
        training, len(seen), last_seen_day, direct, keys, inputs, target,
        Coding.of(settings.design, inputs, target),
    )  # fmt: skip


@with_serial_blas
def score_samples(sample: Sample) -> Partition:
    rng = np.random.default_rng(sample.settings.seed)
    return choose_partition(sample.inputs, sample.target, sample.settings, rng)


@with_serial_blas
def synthesise_structure(sample: Sample, partition: Partition) -> Structure:
    classes = Classes.of(sample.target, partition.bounds)
    is_short = sample.recipe.leans_on_net and sample.settings.design.sizing == "grow"
    training, validation = sample.patterns(classes, _GROWTH_PATTERNS if is_short else _SUFFICIENT_PATTERNS)
    return Structure(partition, sized(sample.coding, classes, training, validation, sample.settings))


@with_serial_blas
def train(sample: Sample, structure: Structure) -> Trained:
    classes = Classes.of(sample.target, structure.partition.bounds)
    training, validation = sample.patterns(classes)
    hidden = structure.synthesis.net.sizes[1:-1]
    is_short = sample.recipe.leans_on_net and sample.settings.design.trainer == "adamw"
    fits = train_nets(
        hidden, sample.coding, classes, training, sample.settings.seed,
        validation=validation, most_shown=_SHOWN_PATTERNS if is_short else None,
    )  # fmt: skip
    seen = sample.windows[: sample.seen]
    predictor = Predictor(
        sample.recipe,
        sample.direct.direct if sample.direct else None,
        sample.hidden_keys,
        sample.coding,
        classes,
        nets=tuple(found.net for found in fits),
        epochs=tuple(found.best_epoch for found in fits),
        baselines=fit_baselines(seen.sheet, seen.rows.step, seen.outcomes),
    ).tempered(seen.rows)
    if sample.coding.target:
        held_out = seen[sample.training :]
        predictor = predictor.with_errors_on(held_out.sheet, held_out.outcomes)
    return Trained(structure, predictor, fits[0].history)


@with_serial_blas
def verify(sample: Sample, trained: Trained, audit: bool = False) -> Verification:
    """`audit` adds the slow checks: GJR-GARCH for prices, and the recursive error."""
    windows, exam = sample.unseen()
    if not len(windows):
        raise DataError("too little history: no days are left to verify the net on")
    predictor = trained.predictor
    forecasts = {
        who: predictor.quantiles(windows.sheet, windows.rows.step, who) for who in (NET, *predictor.baselines)
    }
    verification = assess(exam, forecasts)
    return audited(verification, predictor, sample.data, exam, forecasts[NET]) if audit else verification


@with_serial_blas
def finish(sample: Sample, trained: Trained, verification: Verification) -> Model:
    """The model to serve: the verified structure, fitted through the latest day."""
    spread = calibrated_spread(trained.predictor, *sample.unseen())
    predictor = replace(refitted(trained.predictor, sample.windows, sample.settings.seed), spread=spread)
    synthesis = trained.structure.synthesis
    record = Record(
        kind=sample.recipe.kind,
        kind_losses=sample.kind_losses,
        patterns=len(sample.windows),
        partitions=trained.structure.partition.scores,
        inputs=_input_worth(sample.direct) if sample.direct else [],
        neuron_bounds=neuron_bounds(sample.training, len(sample.hidden_keys), synthesis.net.sizes[-1]),
        hidden=synthesis.net.sizes[1:-1],
        synthesis_epochs=synthesis.epochs,
        changes=synthesis.changes,
        training_epochs=trained.history,
        verification=verification,
    )
    served = NET if verification.skill >= 0 else verification.baseline
    return Model.new(sample.settings, record, served, predictor, sample.data, to_date(sample.last_seen_day))


def _input_worth(direct: DirectFit) -> list[InputWorth]:
    return [
        InputWorth(group, group.startswith((DRIVER, KNOWN)), worth, group in direct.kept)
        for group, worth in sorted(direct.worth.items(), key=lambda item: -item[1])
    ]


def synthesise(
    data: Dataset, settings: Settings, progress: Progress | None = None, audit: bool = False
) -> Model:
    announce = progress or (lambda stage: None)
    announce("Building samples")
    sample = build_samples(data, settings)
    announce("Scoring samples")
    partition = score_samples(sample)
    announce("Synthesising the structure")
    structure = synthesise_structure(sample, partition)
    announce("Training")
    trained = train(sample, structure)
    announce("Verifying")
    return finish(sample, trained, verify(sample, trained, audit))
