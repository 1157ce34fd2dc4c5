"""One night of one job."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from prefect import State, flow
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from flows import states
from flows.cluster import cluster_address, local_turn, run_on_cluster
from nncore.errors import NightcastError
from nncore.model import Model
from nncore.stages import synthesise
from storage.home import state_home
from storage.jobs import find_job
from tasks.night.closing import close_repeat
from tasks.night.decisions import is_repeat, plan_night
from tasks.night.opening import Inputs, Night
from tasks.night.session import Outcome, describe, open_night
from tasks.nightly import choose_model, fetch, forecast, log, score_forecasts
from tasks.stage import stage
from tasks.synthesis import build_samples, finish, score_samples, synthesise_structure, train, verify
from tasks.watcher import watcher

on_cluster = stage("synthesise on the cluster")(run_on_cluster)


@flow(name="nightly", **states.NIGHT_OPTIONS)
def nightly(config: str, job: str, as_of: date | None = None, resynthesize: bool = False) -> State[Any]:
    """Fetch, score earlier forecasts, actualise or synthesise the net, forecast, and record it all."""
    try:
        home, settings = state_home(Path(config)), find_job(Path(config), job)
        with open_night(settings, home, as_of, flow_run.id, _say_waiting) as night, local_turn:
            return _final_state(_run(night, home, resynthesize))
    except (NightcastError, OSError) as error:
        return Failed(message=describe(error))


def _run(night: Night, home: Path, resynthesize: bool) -> Outcome:
    inputs = fetch(night)
    if inputs.champion and not resynthesize and is_repeat(night, inputs):
        return log(night, home, close_repeat(night, inputs), inputs.champion)
    review = score_forecasts(night, inputs)
    plan = plan_night(night, inputs, resynthesize)
    challenger = _synthesise(night, inputs) if plan.synthesises else None
    choice = choose_model(plan, inputs, review, challenger)
    table = forecast(night, inputs, review, choice)
    return log(night, home, table, choice.model)


def _synthesise(night: Night, inputs: Inputs) -> Model:
    if cluster_address():
        return on_cluster(partial(synthesise, settings=night.job.settings, audit=True), inputs.data)
    sample = build_samples(inputs.data, night.job.settings)
    classes = score_samples(sample)
    structure = synthesise_structure(sample, classes)
    trained = train(sample, structure)
    verification = verify(sample, trained, audit=True)
    return finish(sample, trained, verification)


def _final_state(outcome: Outcome) -> State[Any]:
    message = " ".join([outcome.run.message, *(f"{text}." for text in outcome.attention.values())])
    if outcome.run.state == "partial":
        return Failed(name=states.PARTIAL, message=message)
    if outcome.attention:
        return Completed(name=states.NEEDS_ATTENTION, message=message)
    return Completed(
        name=states.NOTHING_NEW if outcome.run.state == "nothing new" else states.COMPLETED, message=message
    )


def _say_waiting() -> None:
    watcher().progress("Waiting for another run of this job")
