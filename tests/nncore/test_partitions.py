from itertools import combinations

import numpy as np
import pytest

from nncore.partitions import choose_partition, pattern_pairs, score_partition
from nncore.settings import Settings


def sample(count):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(count, 3)) * [1, 10, 100]
    target = inputs[:, 0] + rng.standard_t(4, count)
    return inputs, target / target.std()


def scored(inputs, target, labels, **pairs):
    return score_partition(
        "", target, labels, pattern_pairs(inputs, np.random.default_rng(0), **pairs), Settings()
    )


def test_the_four_figures_match_their_definitions():
    inputs, target = sample(60)
    labels = np.digitize(target, [-1, 0, 0.5])
    sizes = [np.sum(labels == label) for label in range(4)]
    centroids = np.array([target[labels == label].mean() for label in labels])
    scaled, ratios = inputs / inputs.std(axis=0), []
    for one, other in combinations(range(60), 2):
        apart = abs(centroids[one] - centroids[other])
        ratios.append(apart / (apart + np.linalg.norm(scaled[one] - scaled[other])))
    found = scored(inputs, target, labels)
    assert found.classes == 4
    assert found.non_uniformity == pytest.approx(np.std(sizes) / np.mean(sizes))
    assert found.inconsistency == pytest.approx(np.mean(ratios))
    assert found.conversion_error == pytest.approx(np.sqrt(np.mean((target - centroids) ** 2)))


def test_equal_inputs_in_different_classes_are_wholly_inconsistent():
    assert scored(np.ones((2, 3)), np.array([-1.0, 1.0]), np.array([0, 1])).inconsistency == pytest.approx(1)


def test_seeded_pairs_come_within_two_percent_of_all_pairs():
    inputs, target = sample(1200)
    labels = np.digitize(target, [-1.5, -0.5, 0, 0.5, 1.5])
    exact = scored(inputs, target, labels, most=1200**2).inconsistency
    drawn = scored(inputs, target, labels).inconsistency
    assert drawn != exact and drawn == pytest.approx(exact, rel=0.02)


def chosen(target=None, **settings):
    inputs, usual = sample(3000)
    target = usual if target is None else target
    partition = choose_partition(inputs, target, Settings(**settings), np.random.default_rng(0))
    (best,) = (score for score in partition.scores if score.chosen)
    assert best.criterion == min(score.criterion for score in partition.scores)
    assert (partition.bounds[0], partition.bounds[-1], len(partition.bounds)) == (0, 1, best.classes + 1)
    assert (np.diff(partition.bounds) > 0).all()
    return best


def test_less_precision_asks_for_fewer_classes():
    assert chosen(allowed_error=1.0).classes < chosen(allowed_error=0.05).classes


def test_a_weight_steers_the_choice():
    assert chosen(weights=(10, 0, 0, 0)).non_uniformity < 0.02
    assert chosen(weights=(0, 0, 0, 1)).classes < chosen(weights=(0, 0, 1, 0), allowed_error=0.01).classes


def test_a_target_of_two_values_leaves_no_class_empty():
    assert chosen(np.arange(3000) % 10 // 9 * 1.0).classes >= 2
