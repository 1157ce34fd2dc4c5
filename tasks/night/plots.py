"""The PNG plots of an MLflow run, which its UI shows side by side across runs."""

from pathlib import Path

import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nncore.record import Record, Verification
from nncore.table import LEVELS

SERIES_SHOWN = 4
BLUE, GREY, ORANGE = "#2563eb", "#94a3b8", "#ea580c"


def plot_forecasts(history: pd.DataFrame, table: pd.DataFrame, path: Path) -> None:
    """One panel for each series in `history`."""
    panels = list(history.groupby("series", observed=True))
    height = 2.1 * len(panels) + 0.5
    figure = Figure(figsize=(9, height))
    figure.subplots_adjust(0.1, 0.5 / height, 0.97, 1 - 0.35 / height, hspace=0.5)
    for axes, (name, past) in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
        ahead = table[table["series"] == name]
        dates = [past["date"].iloc[-1], *ahead["date"]]
        line = {
            column: [past["value"].iloc[-1], *ahead[column]] for column in ("q05", "q20", "q50", "q80", "q95")
        }
        axes.plot(past["date"], past["value"], color="#334155", linewidth=1.2)
        axes.fill_between(dates, line["q05"], line["q95"], color=BLUE, alpha=0.2, linewidth=0, label="90%")
        axes.fill_between(dates, line["q20"], line["q80"], color=BLUE, alpha=0.4, linewidth=0, label="60%")
        axes.plot(dates, line["q50"], color=BLUE, label="median")
        axes.set_title(str(name), loc="left", fontsize=11, parse_math=False, y=1)
        axes.xaxis.set_major_locator(locator := AutoDateLocator(maxticks=8))  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="upper right", ncols=3, frameon=False)
    figure.savefig(path)


def plot_synthesis(record: Record, path: Path) -> None:
    figure = Figure(figsize=(12, 3.6))
    figure.subplots_adjust(0.07, 0.15, 0.98, 0.9, wspace=0.3)
    classes, neurons, losses = figure.subplots(1, 3)
    for chosen, colour in ((False, GREY), (True, ORANGE)):
        shown = [partition for partition in record.partitions if partition.chosen == chosen]
        label = "chosen" if chosen else "candidate"
        classes.scatter([p.classes for p in shown], [p.criterion for p in shown], color=colour, label=label)
    classes.set(title="Sample criterion (lower is better)", xlabel="classes")
    epochs = record.synthesis_epochs or record.training_epochs
    neurons.plot([epoch.neurons for epoch in epochs], color=BLUE, drawstyle="steps-post", marker=".")
    neurons.set(title="Hidden neurons", xlabel="epoch", ylim=(0, None))
    losses.plot([epoch.training_loss for epoch in epochs], color=GREY, label="training")
    losses.plot([epoch.validation_loss for epoch in epochs], color=BLUE, label="validation")
    losses.set(title="Loss", xlabel="epoch")
    for axis in (neurons.xaxis, neurons.yaxis, losses.xaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    classes.legend(frameon=False)
    losses.legend(frameon=False)
    figure.savefig(path)


def plot_verification(verification: Verification, path: Path) -> None:
    figure = Figure(figsize=(10, 3.8))
    figure.subplots_adjust(0.15, 0.15, 0.97, 0.9, wspace=0.25)
    losses, calibration = figure.subplots(1, 2)
    names, reference = list(verification.scores), verification.scores[verification.baseline].pinball or 1.0
    relative = [verification.scores[name].pinball / reference for name in names]
    bars = losses.barh(names, relative, color=[BLUE if name == "net" else GREY for name in names])
    losses.bar_label(bars, fmt="%.3f", padding=3)
    losses.margins(x=0.15)
    losses.invert_yaxis()
    losses.set(
        title=f"Pinball loss on {verification.days:,} unseen days", xlabel=f"{verification.baseline} = 1"
    )
    calibration.plot([0, 1], [0, 1], color=GREY, linestyle="--")
    calibration.plot(LEVELS, verification.calibration, color=BLUE, marker="o")
    calibration.set(title="Calibration", xlabel="quantile", ylabel="share of outcomes under it")
    figure.savefig(path)
