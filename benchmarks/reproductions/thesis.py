"""The 6-9-1 net with its four trainers, for 100 epochs on January to May 2008."""

from pathlib import Path

import numpy as np

from benchmarks.reproductions.data import thesis_closes
from benchmarks.reproductions.figures import markdown, medians
from nncore.arrays import Floats, Ints
from nncore.kernel import make_patterns
from nncore.network import new_network
from nncore.presets import PRESETS
from nncore.scaling import Scaler
from nncore.trainers import TRAINERS
from nncore.training import fit

RULES = (
    "gradient-descent",
    "bold-driver",
    "search-then-converge",
    "adaptive-momentum",
    "levenberg-marquardt",
)
EPOCHS, STARTS = 100, 21


def table(folder: Path) -> str:
    closes = thesis_closes(folder).to_numpy()
    today, tomorrow, days = closes[:-1], closes[1:, :1], np.arange(len(closes) - 1)
    splits = [(days[::3], days[::2]), np.split(days, [len(days) * 2 // 3])]
    lines = []
    for rule in RULES:
        found = [
            medians(_errors(rule, today, tomorrow, *split, seed) for seed in range(STARTS))
            for split in splits
        ]
        lines.append([f"`{rule}`", *(f"{error:,.0f}" for errors in found for error in errors)])
    naive = [_rms(today[part, :1] - tomorrow[part]) for split in splits for part in split]
    lines.append(['"No change"', *(f"{error:,.0f}" for error in naive)])
    parts = [f"{split}: {part}" for split in ("Thesis's split", "By time") for part in ("training", "test")]
    return markdown(["Trainer", *parts], lines)


def _errors(
    rule: str, today: Floats, tomorrow: Floats, training: Ints, test: Ints, seed: int
) -> dict[str, float]:
    design, rng = PRESETS["thesis"], np.random.default_rng(seed)
    inputs, target = (Scaler.of(columns[training], design.scaling) for columns in (today, tomorrow))
    net = new_network((6, 9, 1), rng, 0.0, design.activation, design.output, uniform=design.uniform)
    patterns = make_patterns(inputs.scaled(today[training]), target.scaled(tomorrow[training]))
    net = fit(net, TRAINERS[rule](), patterns, rng, EPOCHS).net
    misses = target.restored(net.outputs(inputs.scaled(today))) - tomorrow
    return {"training": _rms(misses[training]), "test": _rms(misses[test])}


def _rms(misses: Floats) -> float:
    return float(np.sqrt(np.mean(misses**2)))
