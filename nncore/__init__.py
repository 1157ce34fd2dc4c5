"""The mathematics of Nightcast. `Classifier` and `Regressor` load scikit-learn on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nncore.estimators import Classifier, Regressor

__all__ = ["Classifier", "Regressor"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'nncore' has no attribute {name!r}")
    return getattr(import_module("nncore.estimators"), name)
