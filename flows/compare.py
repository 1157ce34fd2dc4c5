"""Several systems on one job's data, ranked on the same unseen days."""

from datetime import date
from pathlib import Path

from prefect import flow

from nncore.comparison import chosen_systems
from storage.home import job_folder, state_home
from storage.jobs import find_job
from tasks.compare.steps import Comparison, enter, open_comparison, rank
from tasks.compare.tracking import log


def documents_folder(config: Path, job: str) -> Path:
    return job_folder(state_home(config), job) / "comparison"


@flow(name="compare", flow_run_name="{job}", persist_result=False)
def compare(
    config: str,
    job: str,
    presets: tuple[str, ...] = (),
    trainers: tuple[str, ...] = (),
    as_of: date | None = None,
    series: str | None = None,
) -> Comparison:
    """Train each system, rank them, draw them, and record them as nested MLflow runs."""
    documents = documents_folder(Path(config), job)
    comparison = open_comparison(find_job(Path(config), job), documents.parent, as_of, series)
    systems = chosen_systems(comparison.settings, presets, trainers)
    for name, settings in systems.items():
        enter(comparison, name, settings)
    rank(comparison, documents)
    log(comparison, systems, state_home(Path(config)), documents)
    return comparison
