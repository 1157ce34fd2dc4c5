"""Several systems on one job. The same seed and kind give each the same windows and the same test days."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nncore import stages
from nncore.arrays import Floats, as_dates
from nncore.dataset import Dataset
from nncore.errors import SettingsError
from nncore.kernel import make_patterns
from nncore.network import new_network
from nncore.predictor import NET
from nncore.presets import BUDGETS, PRESETS
from nncore.record import Epoch, Verification
from nncore.rows import rolling_rows
from nncore.settings import Settings
from nncore.table import QUANTILE_COLUMNS
from nncore.trainers import Backpropagation
from nncore.training import AdamW, fit
from nncore.verification import Exam, assess

OWN, ALL = "job", "all"
_DAYS_SHOWN = 120


@dataclass(frozen=True, eq=False)
class Trial:
    """One system, trained and verified."""

    settings: Settings
    net: str  # its layer sizes, such as 6-9-1
    epochs: list[Epoch]
    loss: tuple[object, ...]  # equal for trials whose training losses can be compared
    exam: Exam
    quantiles: dict[str, Floats]  # for the exam, of the net and of its strongest baseline
    verification: Verification
    forecasts: pd.DataFrame  # of one series over the last test days: date, actual and the quantiles


def chosen_systems(
    settings: Settings, presets: Sequence[str], trainers: Sequence[str]
) -> dict[str, Settings]:
    """A preset enters as published, and a trainer on the job's own net. With neither, all presets enter."""
    if ALL in presets or not (presets or trainers):
        presets = list(PRESETS)
    systems = {name: settings.with_preset(name) for name in presets}
    for name in BUDGETS if ALL in trainers else trainers:
        try:
            own = name == settings.design.trainer
            systems[name] = settings if own else replace(settings, trainer=name, rate=None)
        except SettingsError:
            if ALL not in trainers:  # "all" means all that suit the job's net
                raise
    return systems if settings in systems.values() else {OWN: settings} | systems


def load_kernel() -> None:
    """Compile or load the kernel, so that the first system's time does not include it."""
    rng, patterns = np.random.default_rng(0), make_patterns(np.ones((1, 1)), np.ones((1, 1)))
    for trainer in (AdamW(), Backpropagation()):
        fit(new_network((1, 1), rng), trainer, patterns, rng, 1, patterns)


def trained_on(sample: stages.Sample) -> stages.Trained:
    return stages.train(sample, stages.synthesise_structure(sample, stages.score_samples(sample)))


def try_system(data: Dataset, settings: Settings, series: str) -> Trial:
    sample = stages.build_samples(data, settings)
    trained = trained_on(sample)
    predictor, design = trained.predictor, settings.design
    index = data.names.index(series)
    born = int(data.series.days[data.series.offsets[index]])
    start = max(sample.last_seen_day, data.last_day - _DAYS_SHOWN, born)
    rows = rolling_rows(data.series, start, settings.horizon)
    rows = rows[rows.series == index]
    quantiles = predictor.quantiles(predictor.recipe.sheet(data, rows), rows.step)
    forecasts = pd.DataFrame(quantiles, columns=QUANTILE_COLUMNS)
    verification, (windows, exam) = stages.verify(sample, trained), sample.unseen()
    return Trial(
        settings,
        predictor.nets[0].outline,
        trained.history,
        (
            design.head,
            design.output,
            design.window,
            design.scaling,
            design.partition,
            design.trainer == "delta",
        ),
        exam,
        {
            who: predictor.quantiles(windows.sheet, exam.rows.step, who)
            for who in (NET, verification.baseline)
        },
        verification,
        forecasts.assign(date=as_dates(rows.day), actual=rows.outcomes(data.series)),
    )


def on_one_baseline(trials: dict[str, Trial]) -> dict[str, Trial]:
    """Each system brings baselines of its own. Measure all against the strongest of them."""
    host = min(
        trials.values(), key=lambda trial: trial.verification.scores[trial.verification.baseline].pinball
    )
    return {
        name: replace(trial, verification=assess(host.exam, host.quantiles | {NET: trial.quantiles[NET]}))
        for name, trial in trials.items()
    }


def ranking(trials: dict[str, Trial], seconds: dict[str, float]) -> pd.DataFrame:
    """The best first, by pinball loss on the test days."""
    lines = []
    for name, trial in trials.items():
        found, scores = trial.verification, trial.verification.scores[NET]
        lines.append({
            "system": name, "trainer": trial.settings.design.trainer, "net": trial.net,
            "pinball": scores.pinball, "skill": found.skill, "skill_low": found.skill_low,
            "skill_high": found.skill_high, "mase": scores.mase, "coverage_80": scores.coverage_80,
            "coverage_90": scores.coverage_90, "epochs": len(trial.epochs), "seconds": seconds[name],
            "verdict": _verdict(found),
        })  # fmt: skip
    table = pd.DataFrame(lines).sort_values("pinball", kind="stable")
    return table.set_index(pd.RangeIndex(1, len(table) + 1, name="rank"))


def _verdict(found: Verification) -> str:
    return "beats" if found.has_skill else "level" if found.skill >= 0 else "loses"
