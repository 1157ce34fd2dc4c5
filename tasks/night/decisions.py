"""What a night does with the net: leave it, actualise it, or synthesise a challenger."""

from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from nncore.errors import DataError
from nncore.model import Model
from nncore.monitoring import live_scores, spread_factors
from nncore.updating import Contest, actualise, contest
from storage.ledger import Review
from storage.state import Action, JobState, fingerprint
from storage.tracking.address import store_name
from tasks.night.opening import Inputs, Night

DRIFTED_SHARE = 0.05  # of the series; fewer cannot teach a shared net anything
DRIFT_REST_DAYS = 10
MAX_STEP_BACK_DAYS = 5


@dataclass(frozen=True)
class Plan:
    """`replace` and `challenge` both synthesise; only a challenger has to beat the champion."""

    step: Literal["replace", "challenge", "actualise", "hold"]
    reason: str

    @property
    def synthesises(self) -> bool:
        return self.step in ("replace", "challenge")


@dataclass(frozen=True)
class Choice:
    """The model that tonight's forecasts come from, and why."""

    model: Model
    action: Action
    reason: str
    challenger: Model | None = None
    contest: Contest | None = None


def is_repeat(night: Night, inputs: Inputs) -> bool:
    """Whether the last night already did all that this one would."""
    state, champion = night.state, night.state.champion
    return (
        champion is not None
        and inputs.champion is not None
        and champion.settings == fingerprint(night.job)
        and (state.nights[-1].digest, state.nights[-1].version) == (inputs.digest, champion.number)
        and state.nights[-1].mlflow == store_name()  # a newly configured MLflow needs the champion
    )


def plan_night(night: Night, inputs: Inputs, resynthesize: bool = False) -> Plan:
    state, through = night.state, inputs.data.last_date
    if state.champion is None or state.synthesised_through is None:
        return Plan("replace", "it is the job's first night")
    if state.champion.settings != fingerprint(night.job):
        return Plan("replace", "the job's settings changed")
    if (state.champion.trained_through - through).days > MAX_STEP_BACK_DAYS:
        if resynthesize:
            return Plan("replace", "the data ends before the champion's last day")
        raise DataError(
            f"the data now ends on {through}, but the champion has seen {state.champion.trained_through}. "
            "Restore the later days, or run with --resynthesize to start again from this data."
        )
    if inputs.champion is None:
        return Plan("replace", f"the file of version {state.champion.number} is damaged or missing")
    if resynthesize:
        return Plan("challenge", "it was asked for")
    if state.held_until and through < state.held_until:
        return Plan("hold", f"the rollback holds until {state.held_until}")
    age = (through - state.synthesised_through).days
    if age >= night.job.resynthesize_every:
        return Plan("challenge", f"the last synthesis was {age} days ago")
    if age >= DRIFT_REST_DAYS and (symptom := _symptom(state)):
        return Plan("challenge", symptom)
    return Plan("actualise", "")


def choose_model(plan: Plan, inputs: Inputs, review: Review, challenger: Model | None) -> Choice:
    champion = inputs.champion
    if challenger is not None and (champion is None or plan.step == "replace"):
        return Choice(challenger, "synthesised", f"Synthesised a net, as {plan.reason}.", challenger)
    assert champion is not None
    if plan.step == "hold":
        return Choice(champion, "held", f"Left the weights as they are: {plan.reason}.")
    if challenger is None:
        model, note = _brought_up_to_date(champion, inputs, review)
        if model is champion:
            return Choice(model, "reissued", "Forecast again with the same weights, as there was no new day.")
        return Choice(model, "actualised", f"Took in the days after {champion.trained_through}.{note}")
    result = contest(champion, challenger, inputs.data)
    cause = f"Synthesised a challenger, as {plan.reason}"
    if result.promote:
        return Choice(
            challenger, "promoted", f"{cause}, and promoted it: {result.reason}.", challenger, result
        )
    model, note = _brought_up_to_date(champion, inputs, review)
    reason = f"{cause}, but kept the champion: {result.reason}.{note}"
    return Choice(model, "kept", reason, challenger, result)


def _brought_up_to_date(champion: Model, inputs: Inputs, review: Review) -> tuple[Model, str]:
    """The champion with the new days in it, and a sentence if it has to give way to its baseline."""
    if inputs.data.last_date <= champion.trained_through:
        return champion, ""
    # Earlier days were forecast by another net, and this one's own calibration has seen them.
    its_days = review.days[review.days["date"] > pd.Timestamp(champion.synthesised_through)]
    model, (live, _) = actualise(champion, inputs.data), live_scores(its_days)
    baseline = model.record.verification.baseline
    if live and live.lost_skill and model.served != baseline:
        return replace(model, served=baseline, live_spread={}), (
            f" The net was {-live.skill:.1%} less accurate than the “{baseline}” baseline over its last "
            f"{live.days} days, so the baseline is served until a challenger beats it."
        )
    return model.with_live_spread(spread_factors(its_days)), ""


def _symptom(state: JobState) -> str | None:
    drifted = sum(scores.drifted for scores in state.live_by_series.values())
    if drifted and drifted >= DRIFTED_SHARE * len(state.live_by_series):
        return f"{drifted} series drifted"
    if state.live and state.live.lost_skill:
        return "live skill fell under the baseline's"
    return None
