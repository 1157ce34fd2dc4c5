"""FORECAST against the classical way, on the same patterns and the same kind of net."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.reproductions.data import forecast_cases
from benchmarks.reproductions.figures import SEEDS, markdown, medians, timed
from nncore import stages
from nncore.classes import Classes
from nncore.comparison import trained_on
from nncore.dataset import Dataset
from nncore.ensemble import untrained_net
from nncore.partitions import Partition, scored_partitions
from nncore.predictor import NET
from nncore.presets import BUDGETS
from nncore.settings import Settings
from nncore.stages import Sample, Trained
from nncore.table import MEDIAN
from nncore.trainers import Backpropagation, Sufficiency
from nncore.training import fit

PLAIN_RATE = 0.5
# Each line of the table: its name, the claim, the figure and its format.
LINES = [
    ("Sample building, times faster than training on each candidate", "5-7", "sample", ".0f"),
    ("Training, times faster", "2-3", "training", ".2f"),
    ("One epoch, times faster", "2", "epoch", ".2f"),
    ("Updates skipped", "half", "skipped", ".1%"),
    ("Whole synthesis, times faster", "7-10", "synthesis", ".2f"),
    ("Error, times lower", "1.5-2", "gain", ".2f"),
    ("Error: FORECAST", "", "error", ".4f"),
    ("Error: the classical way", "", "classical error", ".4f"),
    ('Error: "no change"', "", "naive error", ".4f"),
    ("Error: Nightcast's default", "", "default error", ".4f"),
    ("Reliability: FORECAST", "94-97%", "reliability", ".1%"),
    ('Reliability: "no change"', "", "naive reliability", ".1%"),
]


def table(folder: Path) -> str:
    found = {
        name: medians(_measure(data, Settings(kind=kind, seed=seed, preset="forecast")) for seed in SEEDS)
        for name, (data, kind) in forecast_cases(folder).items()
    }
    lines = [
        [label, claim, *(format(case[key], style) for case in found.values())]
        for label, claim, key, style in LINES
    ]
    return markdown(["Figure", "Claim", *found], lines)


def _measure(data: Dataset, settings: Settings) -> dict[str, float]:
    sample = stages.build_samples(data, settings)
    ours, our_seconds = timed(trained_on, sample)
    theirs, their_seconds = timed(trained_on, _classical(sample))
    usual = stages.build_samples(data, settings.with_preset("default"))
    scores = stages.verify(sample, ours).scores
    classical_error = stages.verify(sample, theirs).scores[NET].nmse_one_step
    windows, exam = sample.unseen()
    median = ours.predictor.quantiles(windows.sheet, exam.rows.step)[:, MEDIAN]
    return _training(sample, ours) | {
        "sample": timed(_trial_of_classes, sample, ours)[1] / timed(stages.score_samples, sample)[1],
        "synthesis": their_seconds / our_seconds,
        "gain": classical_error / scores[NET].nmse_one_step,
        "error": scores[NET].nmse_one_step,
        "classical error": classical_error,
        "naive error": exam.normalised_mse(exam.last, exam.rows.step == 1),
        "default error": stages.verify(usual, trained_on(usual)).scores[NET].nmse_one_step,
        "reliability": 1 - np.abs(median - exam.actual).sum() / np.abs(exam.actual).sum(),
        "naive reliability": 1 - np.abs(exam.last - exam.actual).sum() / np.abs(exam.actual).sum(),
    }


def _classical(sample: Sample) -> Sample:
    plain = Backpropagation.name
    design = replace(
        sample.coding.design, trainer=plain, searcher=plain, sizing="grid", rate=PLAIN_RATE, momentum=0.0
    )
    settings = replace(sample.settings, partition="equal widths")
    return replace(sample, settings=settings, coding=replace(sample.coding, design=design))


def _trial_of_classes(sample: Sample, ours: Trained) -> None:
    """Without a criterion, each candidate partition has to be trained to be judged."""
    rng = np.random.default_rng(sample.settings.seed)
    for score, bounds in scored_partitions(sample.inputs, sample.target, sample.settings, rng):
        stages.train(_classical(sample), replace(ours.structure, partition=Partition(bounds, [score])))


def _training(sample: Sample, ours: Trained) -> dict[str, float]:
    """Both rules from the same first weights, until validation stops them."""
    classes = Classes.of(sample.target, ours.structure.partition.bounds)
    training, validation = sample.patterns(classes)
    rng, hidden = np.random.default_rng(sample.settings.seed), ours.structure.synthesis.net.sizes[1:-1]
    net = untrained_net(len(sample.hidden_keys), hidden, sample.coding, classes, rng)
    sufficiency, (epochs, patience) = Sufficiency(), BUDGETS[Sufficiency.name]
    (quick, quick_seconds), (plain, plain_seconds) = (
        timed(fit, net, trainer, training, rng, epochs, validation, patience)
        for trainer in (sufficiency, Backpropagation(PLAIN_RATE, 0.0))
    )
    passes = len(quick.history) + len(sufficiency.trials) - 1
    return {
        "training": plain_seconds / quick_seconds,
        "epoch": (plain_seconds / len(plain.history)) / (quick_seconds / passes),
        "skipped": float(np.mean(sufficiency.skipped)),
    }
