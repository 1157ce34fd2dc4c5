"""Charts of how a model was made and how well it did."""

from collections.abc import Sequence

import numpy as np

from nncore.record import Epoch, InputWorth, Record, StructureChange, Verification
from nncore.table import LEVELS
from tasks.report import theme
from tasks.report.theme import Figure, axis, line, markers

MAX_INPUTS = 30


def calibration(verification: Verification) -> Figure:
    traces = [
        line("Perfect", [0, 1], [0, 1], theme.GREY, "dash", hoverinfo="skip"),
        line("Net", LEVELS, np.array(verification.calibration), theme.BLUE, mode="lines+markers"),
    ]
    shares = {"tickformat": ".0%", "hoverformat": ".1%", "range": [-0.02, 1.02], "zeroline": False}
    layout = {"xaxis": axis("Quantile", **shares), "yaxis": axis("Outcomes at or under it", **shares)}
    return {"data": traces, "layout": layout}


def losses(verification: Verification) -> Figure:
    baseline = verification.scores[verification.baseline].pinball or 1.0
    ratios = {name: scores.pinball / baseline for name, scores in verification.scores.items()}
    names = sorted(ratios, key=ratios.__getitem__)
    values = [ratios[name] for name in names]
    return _bars(names, values, [name == "net" for name in names], "Loss over the baseline's", ".3f")


def input_worth(inputs: Sequence[InputWorth]) -> Figure:
    ranked = sorted(inputs, key=lambda each: -each.worth)[:MAX_INPUTS]
    names = [each.group + " (driver)" * each.is_driver + ", dropped" * (not each.kept) for each in ranked]
    values = [each.worth for each in ranked]
    return _bars(names, values, [each.kept for each in ranked], "Validation loss saved", "z.2%")


def _bars(names: list[str], values: list[float], strong: list[bool], title: str, form: str) -> Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": np.array(values),
        "y": [
            f"{theme.label(name)}  <b>{value:{form}}</b> " for name, value in zip(names, values, strict=True)
        ],
        "marker": {"color": [theme.BLUE if each else "#b9c2cc" for each in strong]},
        "hoverinfo": "skip",
    }
    layout = {
        "xaxis": axis(title, tickformat="~%" if form.endswith("%") else "~g"),
        "yaxis": {"type": "category", "autorange": "reversed"},
        "bargap": 0.4,
        "height": max(300, 80 + 26 * len(names)),
    }
    return {"data": [bars], "layout": layout}


def structure(record: Record) -> Figure:
    sizes = [epoch.neurons for epoch in record.synthesis_epochs]
    traces = [line("Hidden neurons", list(range(1, len(sizes) + 1)), sizes, theme.INK)]
    traces[0]["line"]["shape"] = "hv"
    for action, accepted, name, colour, symbol in (
        ("split", True, "Split", theme.BLUE, "triangle-up"),
        ("remove", True, "Removed", theme.ORANGE, "triangle-down"),
        ("split", False, "Split undone", theme.BLUE, "triangle-up-open"),
        ("remove", False, "Removal undone", theme.ORANGE, "triangle-down-open"),
    ):
        changes = [each for each in record.changes if (each.action, each.accepted) == (action, accepted)]
        if changes:
            at = [each.epoch for each in changes]
            counts = {
                "customdata": [each.count for each in changes],
                "hovertemplate": "%{customdata} neurons",
            }
            traces.append(
                markers(name, at, [_size_tried(each, sizes) for each in changes], colour, symbol, 12) | counts
            )
    layout = {"xaxis": _epoch_axis(len(sizes)), "yaxis": axis("Neurons", rangemode="tozero")}
    return {"data": traces, "layout": layout | {"showlegend": True}}


def _size_tried(change: StructureChange, sizes: list[int]) -> int:
    if change.accepted:
        return sizes[change.epoch - 1]
    return sizes[max(change.epoch - 2, 0)] + (change.count if change.action == "split" else -change.count)


def learning_curve(epochs: Sequence[Epoch]) -> Figure:
    numbers = list(range(1, len(epochs) + 1))
    mode = "lines+markers" if len(epochs) <= 30 else "lines"
    training = np.array([each.training_loss for each in epochs])
    validation = np.array([each.validation_loss for each in epochs])
    traces = [
        line("Training", numbers, training, theme.GREY, "dash", mode=mode),
        line("Validation", numbers, validation, theme.BLUE, mode=mode),
    ]
    layout = {"xaxis": _epoch_axis(len(epochs)), "yaxis": axis("Loss"), "hovermode": "x unified"}
    return {"data": traces, "layout": layout}


def _epoch_axis(epochs: int) -> dict[str, object]:
    return axis("Epoch", dtick=1) if epochs <= 12 else axis("Epoch")
