"""`python -m benchmarks.floor FOLDER`: an empty Prefect flow that logs one MLflow metric, all embedded."""

import os
import sys
from pathlib import Path


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Both libraries read these on import.
    os.environ |= {
        "PREFECT_HOME": str(folder / "prefect"),
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder / 'mlflow.db'}",
        "DO_NOT_TRACK": "1",
    }
    os.chdir(folder)
    import mlflow
    from prefect import flow

    @flow
    def empty() -> None:
        with mlflow.start_run():
            mlflow.log_metric("one", 1.0)

    empty()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
