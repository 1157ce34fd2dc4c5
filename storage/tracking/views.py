"""How the MLflow UI shows a job's experiment. Left alone, its table of runs has no metrics."""

import json
import time

from storage.tracking.address import NIGHTS_VIEW

_COLUMNS = {
    "metrics": ("skill", "live/skill", "live/coverage_90", "neurons", "series", "failed_series"),
    "tags": ("outcome", "version", "start", "served", "attention", "reason"),
}


def experiment_tags() -> dict[str, str]:
    columns = [f"{kind}.`{name}`" for kind, names in _COLUMNS.items() for name in names]
    state = json.dumps({"selectedColumns": columns})
    view = {"name": "Nights", "createdAt": int(time.time() * 1000), "state": state}
    return {
        "mlflow.experimentKind": "custom_model_development",
        f"mlflow.sharedViewState.{NIGHTS_VIEW}": json.dumps(view),
    }
