"""Nightcast: forecasting nets that retrain every night."""

from typing import TYPE_CHECKING, Any

from nncore.errors import NightcastError

if TYPE_CHECKING:
    from nightcast.forecaster import Forecaster

__all__ = ["Forecaster", "NightcastError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name == "Forecaster":
        from nightcast.forecaster import Forecaster

        return Forecaster
    raise AttributeError(f"module 'nightcast' has no attribute {name!r}")
