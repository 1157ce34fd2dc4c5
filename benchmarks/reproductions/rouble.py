"""The rouble net on the Bank of Russia's rates."""

from pathlib import Path

import numpy as np

from benchmarks.reproductions.data import rouble_rates
from benchmarks.reproductions.figures import SEEDS, markdown, medians
from nncore import stages
from nncore.comparison import trained_on
from nncore.dataset import Dataset
from nncore.settings import Settings
from nncore.table import MEDIAN

SYSTEMS = {
    "`rouble`, min-max": {"preset": "rouble"},
    "`rouble`, equalising": {"preset": "rouble", "scaling": "equalising"},
    "Nightcast's default": {},
}


def table(folder: Path) -> str:
    lines = []
    for currency, data in rouble_rates(folder).items():
        for system, choices in SYSTEMS.items():
            found = medians(_measure(data, Settings(kind="price", seed=seed, **choices)) for seed in SEEDS)
            errors = [f"{found['relative']:.2%}", f"{found['naive']:.2%}", f"{found['rmse']:.2f}"]
            lines.append([currency, system, f"{found['days']:.0f}", *errors])
    headers = [
        "Rate",
        "System",
        "Test days",
        "Mean relative error",
        'Of "no change"',
        'RMSE over "no change"',
    ]
    return markdown(headers, lines)


def _measure(data: Dataset, settings: Settings) -> dict[str, float]:
    sample = stages.build_samples(data, settings)
    windows, exam = sample.unseen()
    median = trained_on(sample).predictor.quantiles(windows.sheet, exam.rows.step)[:, MEDIAN]
    misses, changes = median - exam.actual, exam.last - exam.actual
    return {
        "days": len(windows),
        "relative": np.abs(misses / exam.actual).mean(),
        "naive": np.abs(changes / exam.actual).mean(),
        "rmse": np.linalg.norm(misses) / np.linalg.norm(changes),
    }
