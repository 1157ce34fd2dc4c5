from typing import TYPE_CHECKING, Annotated

import typer

from nightcast.commands.usual_config import ConfigOrDemo, usual_config

if TYPE_CHECKING:
    from storage.status import JobStatus


def status(
    config: ConfigOrDemo = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every series.")] = False,
) -> None:
    """Show how each job stands. The exit status is 1 if one needs attention."""
    from dataclasses import asdict
    from datetime import UTC, datetime

    from pydantic_core import to_json

    from storage.home import state_home
    from storage.jobs import load_jobs
    from storage.status import job_status

    config = config or usual_config()
    home, now = state_home(config), datetime.now(UTC)
    statuses = [job_status(job, home, now) for job in load_jobs(config).values()]
    needs_attention = any(found.needs_attention for found in statuses)
    if as_json:
        jobs = [asdict(found) | {"needs_attention": found.needs_attention} for found in statuses]
        typer.echo(to_json({"needs_attention": needs_attention, "jobs": jobs}, indent=2, inf_nan_mode="null"))
    else:
        _show(statuses)
    raise typer.Exit(int(needs_attention))


def _show(statuses: list["JobStatus"]) -> None:
    from nightcast.terminal import say, show_table

    lines = [
        [found.job, found.state, str(found.data_through or "-"), str(found.version or "-"), *_live(found)]
        for found in statuses
    ]
    show_table(
        ["Job", "Last run", "Data to", "Version", "Live skill", "In 90%", "Days"], lines, text_columns=3
    )
    for found in statuses:
        if found.served not in (None, "net"):
            say(f"{found.job}: The net did not beat the “{found.served}” baseline, which is served instead.")
        if found.held_until:
            say(f"{found.job}: Rolled back; version {found.version} is held until {found.held_until}.")
        for finding in found.attention.values():
            say(f"{found.job}: {finding}", "yellow")


def _live(status: "JobStatus") -> list[str]:
    live = status.live
    return [f"{live.skill:+.1%}", f"{live.coverage_90:.0%}", str(live.days)] if live else ["-"] * 3
