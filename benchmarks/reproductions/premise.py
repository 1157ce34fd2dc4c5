"""FORECAST's premise: does the criterion rank partitions as their trained error does?"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.reproductions.data import forecast_cases
from benchmarks.reproductions.figures import markdown
from nncore import stages
from nncore.dataset import Dataset
from nncore.partitions import Partition, scored_partitions
from nncore.predictor import NET
from nncore.record import PartitionScore
from nncore.settings import Settings

SEEDS, HIDDEN = 4, (16,)
LINES = {
    "Rank correlation of the criterion with the error": ("criterion", "+.2f"),
    "The same without the noise term": ("noiseless", "+.2f"),
    "Rank correlation of the errors between two pairs of seeds": ("repeat", "+.2f"),
    "Error of the chosen partition over the best": ("chosen", "+.1%"),
    "Error of the median partition over the best": ("median", "+.1%"),
}


def table(folder: Path, preset: str, figure: str) -> str:
    """`figure` names the error, among the verification's scores."""
    found = {
        name: _measure(data, Settings(kind=kind, preset=preset, partition="any", hidden=HIDDEN), figure)
        for name, (data, kind) in forecast_cases(folder).items()
    }
    lines = [
        [label, *(format(case[key], style) for case in found.values())]
        for label, (key, style) in LINES.items()
        if key != "noiseless" or Settings(preset=preset).design.window
    ]
    return markdown(["Figure", *found], lines)


def _measure(data: Dataset, settings: Settings, figure: str) -> dict[str, float]:
    sample = stages.build_samples(data, settings)

    def scored(settings: Settings) -> list[tuple[PartitionScore, np.ndarray]]:
        return scored_partitions(sample.inputs, sample.target, settings, np.random.default_rng(0))

    def error(partition: Partition, seed: int) -> float:
        seeded = replace(sample, settings=replace(settings, seed=seed))
        trained = stages.train(seeded, stages.synthesise_structure(seeded, partition))
        return getattr(stages.verify(seeded, trained).scores[NET], figure)

    candidates = scored(settings)
    errors = np.array(
        [[error(Partition(cuts, [score]), seed) for seed in range(SEEDS)] for score, cuts in candidates]
    )
    mean, criteria = errors.mean(axis=1), [score.criterion for score, _ in candidates]
    noiseless = [score.criterion for score, _ in scored(replace(settings, window=0))]
    return {
        "criterion": spearmanr(criteria, mean).statistic,
        "noiseless": spearmanr(noiseless, mean).statistic,
        "repeat": spearmanr(errors[:, ::2].mean(axis=1), errors[:, 1::2].mean(axis=1)).statistic,
        "chosen": mean[np.argmin(criteria)] / mean.min() - 1,
        "median": np.median(mean) / mean.min() - 1,
    }
