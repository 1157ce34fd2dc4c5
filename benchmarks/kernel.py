"""Training throughput of a 20-32-24 net: batch 256, float32, Adam, one thread, shuffling included."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.stopwatch import quickest
from nncore.kernel import make_patterns
from nncore.network import new_network
from nncore.training import AdamW, fit

INPUTS, HIDDEN, CLASSES = SIZES = 20, 32, 24
BATCH = 256
EPOCHS = 4


def patterns_per_second(count: int) -> tuple[float, float]:
    """Ours, then scikit-learn's."""
    random = np.random.default_rng(0)
    inputs = random.standard_normal((count, INPUTS), np.float32)
    labels = (
        inputs @ random.normal(0, 0.2, (INPUTS, CLASSES)) + random.gumbel(size=(count, CLASSES))
    ).argmax(1)
    patterns = make_patterns(inputs, np.eye(CLASSES), labels)
    theirs = MLPClassifier((HIDDEN,), batch_size=BATCH, max_iter=EPOCHS, random_state=0)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        our_seconds = quickest(
            lambda: fit(new_network(SIZES, random), AdamW(batch=BATCH), patterns, random, EPOCHS)
        )
        their_seconds = quickest(lambda: theirs.fit(inputs, labels))
    return count * EPOCHS / our_seconds, count * EPOCHS / their_seconds
