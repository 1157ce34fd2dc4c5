"""A job's experiment and registered model. Every write can be repeated after an interruption."""

import json
import tempfile
from pathlib import Path

import sqlalchemy
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Metric, Param, Run, RunTag
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from storage.new_database import creating
from storage.state import Version
from storage.tracking import address
from storage.tracking.embedded import ROOT_TAG, follow_move
from storage.tracking.outbox import RunRecord
from storage.tracking.packaging import package_model
from storage.tracking.views import experiment_tags

UID_TAG = "nightcast.uid"


def connect(home: Path) -> MlflowClient:
    uri = address.tracking_uri(home)
    if address.is_embedded():
        follow_move(home)
        with creating(address.database_path(home)):
            return MlflowClient(uri)
    if uri.startswith(("postgresql", "mysql", "mssql")):
        # MLflow would retry a database that is down for minutes.
        sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool).connect().close()
    return MlflowClient(uri)


class Registry:
    def __init__(self, home: Path, job: str) -> None:
        self._client, self._job = connect(home), job
        self._uri = address.tracking_uri(home)
        self.experiment_id = self._experiment(address.artifact_root(home))

    def log_run(self, uid: str, record: RunRecord, artifacts: Path) -> str:
        """Write all but the run's end, and return its id."""
        run = self._find_run(uid) or self._client.create_run(
            self.experiment_id, int(record.started.timestamp() * 1000), {UID_TAG: uid}, record.name
        )
        run_id, time = str(run.info.run_id), int(record.finished.timestamp() * 1000)
        curves = {name: [value] for name, value in record.metrics.items()} | record.curves
        self._client.log_batch(
            run_id,
            [Metric(name, y, time, step) for name, curve in curves.items() for step, y in enumerate(curve)],
            [Param(*item) for item in record.params.items()],
            [RunTag(*item) for item in record.tags.items()],
        )
        if record.digest:
            source = json.dumps({"tags": {"nightcast.job": self._job}})
            dataset = Dataset(self._job, record.digest, "code", source)
            self._client.log_inputs(
                run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])]
            )
        if artifacts.exists():
            self._client.log_artifacts(run_id, str(artifacts))
        return run_id

    def end_run(self, run_id: str, record: RunRecord) -> None:
        status = "FAILED" if record.failed else "FINISHED"
        self._client.set_terminated(run_id, status, int(record.finished.timestamp() * 1000))

    def crown(self, version: Version, model_file: Path, run_id: str | None) -> None:
        """Give `version` the alias `champion`, registering it first if MLflow lacks it."""
        registered = self._find_version(version.uid)
        if registered is None:
            if not model_file.exists():
                return  # lost meanwhile; the next night makes a new champion
            registered = self._register(version, model_file, run_id)
        self._client.set_registered_model_alias(self._job, "champion", registered.version)
        if version.restored:
            self._client.set_model_version_tag(self._job, registered.version, "restored_by_rollback", "true")

    def expire_run(self, uid: str) -> None:
        """Remove a run's artifacts. Its parameters and metrics stay."""
        if run := self._find_run(uid):
            self._expire(run)

    def expire_older_runs(self, action: str, keep: int) -> None:
        """Likewise for all but the `keep` latest runs with this tag `action`."""
        runs = self._client.search_runs(
            [self.experiment_id], f"tags.action = '{action}'", order_by=["start_time DESC"]
        )
        for run in runs[keep:]:
            if "artifacts" not in run.data.tags:
                self._expire(run)

    def expire_version(self, uid: str) -> None:
        for model in self._client.search_logged_models([self.experiment_id], _has_uid(uid)):
            self._delete_artifacts(model.artifact_location)
            self._client.delete_logged_model(model.model_id)
        if registered := self._find_version(uid):
            self._client.delete_model_version(self._job, registered.version)

    def _experiment(self, root: Path) -> str:
        if experiment := self._client.get_experiment_by_name(self._job):
            if experiment.lifecycle_stage == "deleted":  # it would block its name for good
                self._client.restore_experiment(experiment.experiment_id)
            return str(experiment.experiment_id)
        tags = experiment_tags()
        if self._uri.startswith(("http://", "https://")):
            return self._client.create_experiment(self._job, tags=tags)
        location = (root / self._job).as_uri()
        return self._client.create_experiment(self._job, location, tags | {ROOT_TAG: root.as_uri()})

    def _register(self, version: Version, model_file: Path, run_id: str | None) -> ModelVersion:
        tags = {
            UID_TAG: version.uid,
            "nightcast.version": str(version.number),
            "trained_through": str(version.trained_through),
            "parent_version": str(version.parent or "none"),
            "served": version.served,
        }
        models = self._client.search_logged_models([self.experiment_id], _has_uid(version.uid))
        model = (
            models[0] if models else self._client.create_logged_model(self.experiment_id, "net", run_id, tags)
        )
        with tempfile.TemporaryDirectory() as scratch:
            packaged = package_model(model_file, Path(scratch), model.model_id, run_id)
            self._client.log_model_artifacts(model.model_id, str(packaged))
        self._client.finalize_logged_model(model.model_id, "READY")
        if run_id and not models:
            self._client.log_outputs(run_id, [LoggedModelOutput(model.model_id, 0)])
        try:
            self._client.create_registered_model(self._job)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        # Given a `models:/` source, or a model id and no run, a database store consults MLflow's global URI.
        return self._client.create_model_version(
            self._job, model.artifact_location, run_id, tags, model_id=model.model_id if run_id else None
        )

    def _find_run(self, uid: str) -> Run | None:
        return next(iter(self._client.search_runs([self.experiment_id], _has_uid(uid), max_results=1)), None)

    def _find_version(self, uid: str) -> ModelVersion | None:
        return next(iter(self._client.search_model_versions(_has_uid(uid), max_results=1)), None)

    def _expire(self, run: Run) -> None:
        self._delete_artifacts(run.info.artifact_uri)
        self._client.set_tag(run.info.run_id, "artifacts", "expired")

    def _delete_artifacts(self, location: str) -> None:
        get_artifact_repository(location, tracking_uri=self._uri).delete_artifacts()


def _has_uid(uid: str) -> str:
    return f"tags.`{UID_TAG}` = '{uid}'"
