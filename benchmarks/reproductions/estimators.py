"""`nncore.Classifier` and `nncore.Regressor` beside scikit-learn's MLPs, on its four small sets."""

import warnings
from typing import Any

from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.reproductions.figures import markdown, timed
from nncore import Classifier, Regressor

SETS = {
    "Digits": datasets.load_digits,
    "Wine": datasets.load_wine,
    "Breast cancer": datasets.load_breast_cancer,
    "Diabetes (R²)": datasets.load_diabetes,
}


def table() -> str:
    lines = []
    for name, load in SETS.items():
        regression = load is datasets.load_diabetes
        ours = Regressor() if regression else Classifier()
        (score, seconds), *peers = (
            _cross_validated(estimator, *load(return_X_y=True), regression)
            for estimator in (ours, _mlp(regression, False), _mlp(regression, True))
        )
        cells = [cell for theirs, slower in peers for cell in (f"{theirs:.3f}", f"{slower / seconds:.1f}")]
        lines.append([name, f"{score:.3f}", *cells])
    headers = ["Set", "Ours", "MLP", "Ours is times faster", "MLP, early stopping", "Ours is times faster"]
    return markdown(headers, lines)


def _mlp(regression: bool, early_stopping: bool) -> Any:
    net = (MLPRegressor if regression else MLPClassifier)(early_stopping=early_stopping, random_state=0)
    scaled = make_pipeline(StandardScaler(), net)
    return TransformedTargetRegressor(scaled, transformer=StandardScaler()) if regression else scaled


def _cross_validated(estimator: Any, table: Any, target: Any, regression: bool) -> tuple[float, float]:
    folds = (RepeatedKFold if regression else RepeatedStratifiedKFold)(
        n_splits=5, n_repeats=5, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        scores, seconds = timed(lambda: cross_val_score(estimator, table, target, cv=folds))
    return scores.mean(), seconds
