import socket

import pandas as pd
import pytest

from tests.support.services import Site


@pytest.fixture
def fresh(prefect_server, tmp_path):
    return Site.create(tmp_path)


def compare(site, *presets, trainers=()):
    from flows.compare import compare

    return compare(str(site.config), site.name, presets, trainers)


def test_systems_are_ranked_as_nested_runs_and_one_that_diverges_stops_no_other(fresh):
    fresh.configure(preset="rouble", rate=500)
    comparison = compare(fresh, "default", trainers=("bold-driver",))
    runs = {run.info.run_name: run for run in fresh.runs()}
    [parent] = [run for run in runs.values() if "mlflow.parentRunId" not in run.data.tags]
    for name in ("job", "default", "bold-driver"):
        assert runs[name].data.tags["mlflow.parentRunId"] == parent.info.run_id
    assert runs["job"].info.status == "FAILED"
    assert "diverged" in runs["job"].data.tags["reason"]

    table = pd.read_csv(fresh.folder / "comparison" / "ranking.csv", index_col="system")
    assert table["rank"].to_dict() == {"default": 1, "bold-driver": 2}
    assert runs["default"].data.metrics["skill"] == pytest.approx(table.loc["default", "skill"])
    curve = fresh.mlflow.get_metric_history(runs["bold-driver"].info.run_id, "training/validation_loss")
    assert len(curve) == len(comparison.trials["bold-driver"].epochs)
    artifacts = {found.path for found in fresh.mlflow.list_artifacts(parent.info.run_id)}
    assert artifacts == {"ranking.csv", "curves.png", "forecasts.png"}
    assert [path.name for path in fresh.folder.iterdir()] == ["comparison"]


def test_only_the_latest_comparisons_keep_their_artifacts(site):
    site.configure(keep_nights=1)
    compare(site, "default"), compare(site, "default")
    parents = [run for run in site.runs() if "mlflow.parentRunId" not in run.data.tags]
    night, older, newer = (site.mlflow.list_artifacts(run.info.run_id) for run in parents)
    assert night and not older and len(newer) == 3


def test_the_results_survive_an_mlflow_that_is_down(fresh, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert compare(fresh, "default").mlflow_error
    assert (fresh.folder / "comparison" / "ranking.csv").exists()
