"""The self-sizing net for any table, as scikit-learn estimators. Rows are taken to be independent."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nncore.arrays import Floats, Ints
from nncore.decision import winner_take_all
from nncore.kernel import make_patterns, some_patterns
from nncore.network import Activation, new_network
from nncore.settings import Settings
from nncore.structure import grow_and_prune
from nncore.training import AdamW, fit
from nncore.workers import with_serial_blas

_VALIDATION_SHARE = 0.2
_BATCHES, _ROUND_UPDATES = 10, 30
_MOST_EPOCHS, _PATIENCE = 200, 8
_FIRST_NEURONS, _ROUNDS = (16, 64), 3
# A small hold-out cannot tell when a class boundary has settled, and soft labels make training on safe.
_FEWEST_CLASS_UPDATES, _SMOOTHING = 300, 0.03


class _SelfSizing(BaseEstimator):  # type: ignore[misc]
    """`hidden` is a tuple of up to two layer sizes; None sizes one layer by splitting and pruning neurons."""

    def __init__(
        self, hidden: tuple[int, ...] | None = None, activation: Activation = "relu", random_state: Any = 0
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.random_state = random_state

    @with_serial_blas
    def _fit(self, table: Floats, targets: Floats, labels: Ints, output: Activation) -> None:
        settings = Settings(hidden=self.hidden, activation=self.activation)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self.mean_, self.scale_ = _moments(table)
        everything = make_patterns((table - self.mean_) / self.scale_, targets, labels)
        order, held = rng.permutation(len(labels)), max(int(len(labels) * _VALIDATION_SHARE), 1)
        training, validation = (some_patterns(everything, rows) for rows in (order[held:], order[:held]))
        batch = int(np.clip(len(labels) // _BATCHES, 8, 256))

        def new_trainer() -> AdamW:
            return AdamW(rate=0.01, decay=0.3, batch=batch, averaging=0.05)

        first = (int(np.clip(table.shape[1] + targets.shape[1], *_FIRST_NEURONS)),)
        sizes = (table.shape[1], *(first if settings.hidden is None else settings.hidden), targets.shape[1])
        net = new_network(sizes, rng, 0.0, self.activation, output)
        if settings.hidden is None:
            per_round = -(-_ROUND_UPDATES * batch // len(labels))
            threshold = settings.prune_threshold
            net = grow_and_prune(
                net, new_trainer, training, validation, rng, threshold, per_round, _ROUNDS
            ).net
        net = new_network(net.sizes, rng, 0.0, self.activation, output)
        epochs = fit(net, new_trainer(), training, rng, _MOST_EPOCHS, validation, _PATIENCE).best_epoch
        if output == "softmax":
            epochs = max(epochs, _FEWEST_CLASS_UPDATES * batch // len(labels))
        self.net_ = fit(net, new_trainer(), everything, rng, epochs).net
        self.hidden_, self.n_iter_ = net.sizes[1:-1], epochs

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, dtype=np.float64)
        return self.net_.outputs((table - self.mean_) / self.scale_)


class Classifier(ClassifierMixin, _SelfSizing):  # type: ignore[misc]
    """A softmax net that scales its inputs, sizes its hidden layer and stops early by itself."""

    def fit(self, X: Any, y: Any) -> Self:
        table, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        count = len(self.classes_)
        self._fit(table, np.eye(count) * (1 - _SMOOTHING) + _SMOOTHING / count, labels, "softmax")
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self._outputs(X)

    def predict(self, X: Any) -> Any:
        winners = winner_take_all(self._outputs(X))
        return self.classes_[winners]


class Regressor(RegressorMixin, _SelfSizing):  # type: ignore[misc]
    """The same net with linear outputs, for one target or several."""

    def fit(self, X: Any, y: Any) -> Self:
        table, y = validate_data(
            self, X, y, dtype=np.float64, ensure_min_samples=2, multi_output=True, y_numeric=True
        )
        self.target_mean_, self.target_scale_ = _moments(y.astype(np.float64))
        targets = (y - self.target_mean_) / self.target_scale_
        self._fit(table, targets.reshape(len(y), -1), np.arange(len(y)), "linear")
        return self

    def predict(self, X: Any) -> Floats:
        outputs = self._outputs(X)
        return outputs.reshape(-1, *self.target_mean_.shape) * self.target_scale_ + self.target_mean_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _moments(columns: Floats) -> tuple[Floats, Floats]:
    return columns.mean(axis=0), np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1.0)
