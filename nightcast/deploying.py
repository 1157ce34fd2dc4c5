"""Deploying from the terminal."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from cronsim import CronSim

from flows.environment import configure_services
from flows.webhook import WEBHOOK_VARIABLE, has_webhook, notification_block
from nightcast.running import require_prefect
from nightcast.terminal import say
from nncore.errors import NightcastError, SettingsError
from storage.credentials import redact
from storage.home import state_home
from storage.jobs import Job, Schedule


def connect(config: Path) -> None:
    if not os.environ.get("PREFECT_API_URL"):
        raise SettingsError(
            "Set PREFECT_API_URL to your Prefect server, such as http://127.0.0.1:4200/api. "
            "Without one, use `nightcast up`."
        )
    configure_services(state_home(config))
    require_prefect()


def deploy_file(config: Path, jobs: Mapping[str, Job], pool: str, replace: bool) -> None:
    from httpx import HTTPError
    from prefect import get_client
    from prefect.deployments.runner import DeploymentApplyError
    from pydantic import ValidationError

    from flows.automations import install_automations
    from flows.deployments import deploy_jobs, paused_jobs

    if has_webhook():
        notification_block()  # a wrong URL is refused before anything changes
    try:
        with get_client(sync_client=True) as client:
            removed = deploy_jobs(client, config, jobs, pool, replace)
            alerts, paused = install_automations(client), paused_jobs(client)
    except (HTTPError, DeploymentApplyError, ValidationError) as error:
        raise NightcastError(redact(f"Prefect refused the deployment: {error}")) from None
    for job in jobs.values():
        say(f"{job.name}: {'paused in Prefect.' if job.name in paused else _when(job.schedule)}")
    for name in removed:
        say(f"{name}: removed from the schedules; its forecasts are kept.")
    say("Alerts are on." if alerts else f"Alerts are off. Set {WEBHOOK_VARIABLE} to get them.")


def _when(schedule: Schedule | None) -> str:
    if schedule is None:
        return "no `schedule` in the job file, so it runs only on request."
    due = next(CronSim(schedule.cron, datetime.now(ZoneInfo(schedule.timezone))), None)
    return f"next run {due:%a %Y-%m-%d %H:%M} {schedule.timezone}." if due else "its schedule never comes."
