"""`nightcast alert`: the watchdog for when no run and no server is left to speak."""

from typing import Annotated

import typer

from nightcast.commands.job_options import DEFAULT_CONFIG, Config


def alert(
    config: Config = DEFAULT_CONFIG,
    test: Annotated[bool, typer.Option("--test", help="Send a test message instead.")] = False,
) -> None:
    """Tell NIGHTCAST_WEBHOOK_URL of nights that never ran."""
    from datetime import UTC, datetime

    from flows.environment import configure_services
    from flows.webhook import digest, notification_block, send_alert
    from storage.home import state_home
    from storage.jobs import load_jobs
    from storage.status import job_status

    home, now = state_home(config), datetime.now(UTC)
    configure_services(home)
    notification_block()  # a wrong URL must show before the night it is needed
    if test:
        send_alert("a test", "Nightcast's alerts arrive here.")
        typer.echo("Sent a test alert.")
        return
    lines = [
        f"{job.name}: {finding}"
        for job in load_jobs(config).values()
        for cause, finding in job_status(job, home, now).attention.items()
        if cause == "missed" or (cause == "never_run" and job.schedule)
    ]
    if lines:
        send_alert("a night never ran", digest(lines))
    typer.echo(f"Sent an alert:\n{digest(lines)}" if lines else "No night is overdue.")
