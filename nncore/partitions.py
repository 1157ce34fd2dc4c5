"""FORECAST's stage II: score candidate class partitions before any training (Oleshko, 2005).

The scale-free non-uniformity, the inconsistency and the composite criterion are rebuilt from the prose.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from nncore.arrays import Floats, Ints, spaced
from nncore.record import PartitionScore
from nncore.settings import Settings

CLASS_COUNTS = (32, 24, 16, 12, 8, 4)
_MOST_PATTERNS = 8000
_MOST_PAIRS = 20_000
_LEAST_CLASS_SIZE = 5
_WILD = 6
_NORMAL_REACH = 3.1
_CLASSICAL_CLASSES = 16
_KOHONEN_CLASSES, _KOHONEN_UPDATES = 16, 1500


@dataclass(frozen=True, eq=False)
class Partition:
    bounds: Floats  # cumulative class shares, from 0 to 1
    scores: list[PartitionScore]


@dataclass(frozen=True, eq=False)
class Pairs:
    first: Ints
    second: Ints
    input_distance: Floats


def pattern_pairs(inputs: Floats, rng: np.random.Generator, most: int = _MOST_PAIRS) -> Pairs:
    """Every pair where there are few, otherwise a seeded draw."""
    count = len(inputs)
    if count * (count - 1) // 2 <= most:
        first, second = np.triu_indices(count, 1)
    else:
        first = rng.integers(count, size=most)
        second = (first + rng.integers(1, count, size=most)) % count
    scaled = inputs / (inputs.std(axis=0) + 1e-12)
    apart = scaled[first] - scaled[second]
    return Pairs(first, second, np.sqrt(np.einsum("ij,ij->i", apart, apart)))


def score_partition(
    name: str, target: Floats, labels: Ints, pairs: Pairs, settings: Settings, noise: float = 0.0
) -> PartitionScore:
    """`target` and `noise` are in standard deviations; no class is empty."""
    sizes = np.bincount(labels)
    centroids = (np.bincount(labels, target) / sizes)[labels]
    apart = np.abs(centroids[pairs.first] - centroids[pairs.second])
    non_uniformity = float(sizes.std() / sizes.mean())
    inconsistency = float(np.mean(apart / (apart + pairs.input_distance + 1e-12)))
    error = float(np.sqrt(np.mean((target - centroids) ** 2)))
    # Finer classes gain nothing once the noise that no net can remove outweighs their error.
    miss = np.hypot(max(error, settings.allowed_error), noise)
    factors = (1 + non_uniformity, inconsistency, miss, len(sizes))
    criterion = float(np.prod(np.power(factors, settings.weights)))
    return PartitionScore(name, len(sizes), non_uniformity, inconsistency, error, criterion, chosen=False)


def linear_noise(inputs: Floats, target: Floats) -> float:
    """What a straight line through the inputs leaves of the target."""
    table = np.column_stack([inputs, np.ones(len(target))])
    return float((target - table @ np.linalg.lstsq(table, target)[0]).std())


def candidate_cuts(
    ordered: Floats, allowed_error: float, rng: np.random.Generator
) -> Iterator[tuple[str, Ints]]:
    """Each candidate's name, and the positions in the sorted target where its classes start."""
    count = len(ordered)
    counts = [classes for classes in CLASS_COUNTS if classes * _LEAST_CLASS_SIZE <= count] or [2]
    yield from _merged(ordered, allowed_error, counts)
    normal = NormalDist()
    reach = min(_NORMAL_REACH, normal.inv_cdf(1 - min(_LEAST_CLASS_SIZE / count, 0.25)))
    for classes in counts:
        levels = [normal.cdf(score) for score in np.linspace(-reach, reach, classes + 1)[1:-1]]
        yield "normal scores", np.round(np.array(levels) * count).astype(np.int64)
        yield "equal shares", np.arange(1, classes) * count // classes
    start = ordered[spaced(count, 2 * min(_KOHONEN_CLASSES, counts[0]) + 1)[1::2]]
    centres = kohonen_centres(start, rng.choice(ordered, _KOHONEN_UPDATES))
    yield "Kohonen", np.searchsorted(ordered, (centres[1:] + centres[:-1]) / 2)


def kohonen_centres(start: Floats, values: Floats, rate: float = 0.2) -> Floats:
    """Kohonen's `w += h(t) * (x - w)` for the winner and its two neighbours, on a chain of rising centres."""
    centres = start.tolist()
    for seen, value in enumerate(values.tolist()):
        left = 1 - seen / len(values)
        # The update keeps the chain in order, so bisection finds the winner.
        winner = min(bisect_left(centres, value), len(centres) - 1)
        if winner and value - centres[winner - 1] < centres[winner] - value:
            winner -= 1
        for unit in range(max(winner - 1, 0), min(winner + 2, len(centres))):
            centres[unit] += rate * left * (1 if unit == winner else left / 2) * (value - centres[unit])
    return np.sort(centres)


def _merged(ordered: Floats, width: float, counts: list[int]) -> Iterator[tuple[str, Ints]]:
    """From classes one allowed error wide, keep merging the neighbours whose union adds the least error."""
    low, high = ordered[
        [min(_LEAST_CLASS_SIZE, len(ordered) // 4), -1 - min(_LEAST_CLASS_SIZE, len(ordered) // 4)]
    ]
    cuts = np.unique([0, *np.searchsorted(ordered, np.arange(low, high, width)), len(ordered)])
    running = np.append(0, np.cumsum(ordered))
    if len(cuts) - 1 < max(counts) and len(cuts) - 1 not in counts:
        yield "merged", cuts[1:-1]
    while len(cuts) - 1 >= min(counts):
        if len(cuts) - 1 in counts:
            yield "merged", cuts[1:-1]
        sizes = cuts[1:] - cuts[:-1]
        centroids = (running[cuts[1:]] - running[cuts[:-1]]) / sizes
        added = (centroids[1:] - centroids[:-1]) ** 2 * sizes[1:] * sizes[:-1] / (sizes[1:] + sizes[:-1])
        cuts = np.delete(cuts, added.argmin() + 1)


def _equal_widths(ordered: Floats) -> Ints:
    """The classical classes. The farthest values join the outer ones, or the rest would stand empty."""
    low, high = np.quantile(ordered, [0.001, 0.999])
    return np.searchsorted(ordered, np.linspace(low, high, _CLASSICAL_CLASSES + 1)[1:-1])


def scored_partitions(
    inputs: Floats, target: Floats, settings: Settings, rng: np.random.Generator
) -> list[tuple[PartitionScore, Floats]]:
    """Each candidate that the preset allows, with its bounds."""
    # Evenly spaced ranks keep the target's distribution, tails included, in a small sample.
    chosen = np.argsort(target)[spaced(len(target), _MOST_PATTERNS)]
    ordered = target[chosen].astype(np.float64)
    # A few wild values would inflate the deviation until a handful of classes met the allowed error.
    centre = np.median(ordered)
    reach = _WILD * np.quantile(np.abs(ordered - centre), 0.9)
    ordered = ordered.clip(centre - reach, centre + reach) if reach else ordered
    ordered /= ordered.std() + 1e-12
    pairs, family = pattern_pairs(inputs[chosen], rng), settings.design.partition
    candidates = (
        [(family, _equal_widths(ordered))]
        if family == "equal widths"
        else [
            found
            for found in candidate_cuts(ordered, settings.allowed_error, rng)
            if family in ("any", found[0])
        ]
    )
    # Behind direct links all of the target is such noise, and the classes are there to resolve its shape.
    names_a_class = settings.design.window and settings.design.head == "classes"
    noise = linear_noise(inputs[chosen], ordered) if names_a_class else 0.0
    scored = []
    for name, starts in candidates:
        cuts = np.unique([0, *starts, len(ordered)])
        if len(cuts) < 3:
            cuts = np.array([0, len(ordered) // 2, len(ordered)])
        labels = np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
        scored.append((score_partition(name, ordered, labels, pairs, settings, noise), cuts / len(ordered)))
    return scored


def choose_partition(
    inputs: Floats, target: Floats, settings: Settings, rng: np.random.Generator
) -> Partition:
    scored = scored_partitions(inputs, target, settings, rng)
    best, bounds = min(scored, key=lambda candidate: candidate[0].criterion)
    return Partition(bounds, [replace(score, chosen=score is best) for score, _ in scored])
