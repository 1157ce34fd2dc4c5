"""A run as the Markdown artifact that Prefect shows."""

import re
from collections.abc import Iterable

from tasks.night.session import Outcome
from tasks.report.verdict import verdict

ROWS_SHOWN = 25


def artifact_key(job: str) -> str:
    return "night-" + re.sub(r"[^a-z0-9]+", "-", job.lower()).strip("-")


def summary(outcome: Outcome) -> str:
    run, live, champion = outcome.run, outcome.state.live, outcome.state.champion
    assert champion is not None
    model = outcome.model
    parts = [
        f"# {_plain(outcome.job)}: {run.state}",
        _plain(run.message),
        f"Version {champion.number}. {_plain(verdict(model.record.verification, model.served))}",
    ]
    if live:
        parts.append(
            f"Live over {live.days} days: skill {live.skill:+.1%}, 90% coverage {live.coverage_90:.0%}."
        )
    if outcome.mlflow_link:
        parts.append(f"[The run in MLflow]({outcome.mlflow_link})")
    if outcome.attention:
        parts += ["## Needs attention", "\n".join(f"- {_plain(text)}" for text in outcome.attention.values())]
    if run.problems:
        parts.append(_table(["Series", "Problem"], run.problems.items(), len(run.problems)))
    first = outcome.table[outcome.table["step"] == 1]
    rows = (
        (row["series"], f"{row['date']:%Y-%m-%d}", *(f"{row[name]:,.7g}" for name in ("q50", "q05", "q95")))
        for row in first.head(ROWS_SHOWN).to_dict("records")
    )
    parts += ["## Next day", _table(["Series", "Date", "Forecast", "5%", "95%"], rows, len(first))]
    return "\n\n".join(parts)


def _table(header: list[str], rows: Iterable[tuple[str, ...]], count: int) -> str:
    cells = [
        header,
        ["---"] * len(header),
        *([_plain(cell) for cell in row] for row in list(rows)[:ROWS_SHOWN]),
    ]
    more = f"\n\nAnd {count - ROWS_SHOWN:,} more." if count > ROWS_SHOWN else ""
    return "\n".join(f"| {' | '.join(row)} |" for row in cells) + more


def _plain(text: str) -> str:
    """Users' text, kept from being read as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>|&~]", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
