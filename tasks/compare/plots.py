"""Error against epoch, and forecast against actual."""

from pathlib import Path

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from nncore.comparison import Trial
from storage.atomic import replacing
from tasks.night.plots import BLUE

_MARKERS = "osD^vP*X"


def plot_curves(trials: dict[str, Trial], path: Path) -> None:
    """Systems share a row only where they measure the same loss."""
    groups: dict[object, dict[str, Trial]] = {}
    for name, trial in trials.items():
        groups.setdefault(trial.loss, {})[name] = trial
    figure = Figure(figsize=(11, 2.4 * len(groups) + 0.6), layout="constrained")
    for row, group in zip(figure.subplots(len(groups), 2, squeeze=False), groups.values(), strict=True):
        for axes, period in zip(row, ("training", "validation"), strict=True):
            for number, (name, trial) in enumerate(group.items()):
                losses = [getattr(epoch, f"{period}_loss") for epoch in trial.epochs]
                marker = _MARKERS[number % len(_MARKERS)]
                axes.plot(range(1, len(losses) + 1), losses, marker=marker, markevery=0.15, ms=4, label=name)
            loss = "cross-entropy" if trial.settings.design.output == "softmax" else "squared error"
            axes.set(xscale="log", xlabel="epoch", ylabel=f"{period} {loss}")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("{x:g}" if axes.get_xlim()[1] < 10 else NullFormatter())
        row[1].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    _save(figure, path)


def plot_forecasts(trials: dict[str, Trial], series: str, path: Path) -> None:
    columns = min(len(trials), 2)
    rows = -(-len(trials) // columns)
    figure = Figure(figsize=(12, 2.4 * rows + 0.8), layout="constrained")
    for number, (name, trial) in enumerate(trials.items(), 1):
        axes = figure.add_subplot(rows, columns, number, sharey=figure.axes[0] if figure.axes else None)
        table, found = trial.forecasts, trial.verification
        band = table["date"], table["q05"], table["q95"]
        axes.fill_between(*band, color=BLUE, alpha=0.2, lw=0, label="90% interval")
        axes.plot(table["date"], table["q50"], color=BLUE, lw=1.4, label="forecast")
        axes.plot(table["date"], table["actual"], color="black", lw=0.8, marker=".", ms=3, label="actual")
        axes.set_title(f"{number}. {name}: the job's skill is {found.skill:+.1%}", loc="left", size=10)
        axes.xaxis.set_major_locator(locator := AutoDateLocator(maxticks=7))  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    figure.suptitle(f"{series}, on days that no net has seen", parse_math=False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as temporary:
        figure.savefig(temporary, format="png")
