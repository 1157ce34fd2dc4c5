"""A job file as Prefect deployments: one a job, on its schedule, one run at a time."""

from collections.abc import Mapping
from pathlib import Path

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType
from prefect.workers.process import ProcessWorker

from flows.automations import TAG
from flows.group import nightly_group
from flows.nightly import nightly
from nncore.errors import SettingsError
from storage.jobs import Job


def deploy_jobs(
    client: SyncPrefectClient, config: Path, jobs: Mapping[str, Job], pool: str, replace: bool
) -> list[str]:
    """Make the server match the job file, and return the jobs that this removed.

    With `replace`, the file also takes the place of any other job file on the server.
    """
    path, existing = str(config.parent.resolve() / config.name), _ours(client)
    for found in existing:
        if found.name in jobs and found.parameters.get("config") != path and not replace:
            raise SettingsError(
                f"The server has a job {found.name!r} from {found.parameters.get('config')}. Rename yours, "
                "or use --replace to make this job file the server's only one."
            )
    _ensure_pool(client, pool)
    kept = {_deployment(path, job).apply(work_pool_name=pool) for job in jobs.values()}
    gone = [
        found
        for found in existing
        if found.id not in kept and (replace or found.parameters.get("config") == path)
    ]
    for found in gone:
        client.delete_deployment(found.id)
    return [found.name for found in gone if found.name not in jobs]


def paused_jobs(client: SyncPrefectClient) -> set[str]:
    """A pause made in Prefect outlasts deploying again."""
    return {
        found.name
        for found in _ours(client)
        if found.paused or not all(schedule.active for schedule in found.schedules)
    }


def _deployment(config: str, job: Job) -> RunnerDeployment:
    schedule = job.schedule
    return RunnerDeployment.from_flow(
        nightly_group if job.per_series else nightly,
        name=job.name,
        schedules=[Cron(schedule.cron, timezone=schedule.timezone)] if schedule else [],
        parameters={"config": config, "job": job.name},
        concurrency_limit=1,
        tags=[TAG],
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def _ours(client: SyncPrefectClient) -> list[DeploymentResponse]:
    tagged = DeploymentFilter(tags=DeploymentFilterTags(all_=[TAG]))
    found: list[DeploymentResponse] = []
    while page := client.read_deployments(deployment_filter=tagged, offset=len(found)):
        found += page
    return found


def _ensure_pool(client: SyncPrefectClient, name: str) -> None:
    try:
        client.read_work_pool(name)
    except ObjectNotFound:
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(WorkPoolCreate(name=name, type="process", base_job_template=template))
