"""Measured figures beside their targets, as one table and as JSON."""

import json
import math
import os
import platform
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil
from rich.console import Console
from rich.table import Table
from rich.text import Text


@dataclass(frozen=True)
class Bound:
    low: float | None = None
    high: float | None = None

    def holds(self, value: float) -> bool:
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)

    def __str__(self) -> str:
        if self.low is None:
            return f"<= {self.high:.4g}"
        return f">= {self.low:.4g}" if self.high is None else f"{self.low:.4g}-{self.high:.4g}"


def at_most(value: float) -> Bound:
    return Bound(high=value)


def at_least(value: float) -> Bound:
    return Bound(low=value)


@dataclass(frozen=True)
class Row:
    """A figure that could not be measured is NaN, and `detail` says why."""

    work: str
    measured: float = math.nan
    required: Bound | None = None
    aim: Bound | None = None
    detail: str = ""

    @property
    def verdict(self) -> str:
        if math.isnan(self.measured):
            return "FAILED"
        if self.required and not self.required.holds(self.measured):
            return "NO"
        if self.aim and self.aim.holds(self.measured):
            return "yes, aim too"
        return "yes" if self.required else ""


@dataclass
class Results:
    mode: str
    sections: dict[str, list[Row]] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def misses(self) -> int:
        return sum(row.verdict in ("NO", "FAILED") for rows in self.sections.values() for row in rows)

    def show(self) -> None:
        table = Table(
            "Work", "Measured", "Required", "Aim", "Met", "Detail", title=f"{self.mode}; {machine()}"
        )
        for name, rows in self.sections.items():
            table.add_row(f"{name} ({self.seconds[name]:.0f} s)", style="bold")
            for row in rows:
                cells = (
                    row.work,
                    f"{row.measured:.4g}",
                    row.required or "",
                    row.aim or "",
                    row.verdict,
                    row.detail,
                )
                table.add_row(*(Text(str(cell)) for cell in cells))
            table.add_section()
        console = Console()
        Console(width=console.width if console.is_terminal else 180).print(table)

    def save(self, path: Path) -> None:
        rows = [
            {"section": name, **asdict(row), "met": row.verdict}
            | ({"measured": None} if math.isnan(row.measured) else {})
            for name, section in self.sections.items()
            for row in section
        ]
        record = {
            "version": 1,
            "mode": self.mode,
            "machine": machine(),
            "seconds": self.seconds,
            "rows": rows,
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record, indent=1))


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return f"{os.cpu_count()} cores, {memory:.0f} GiB, {system}"
