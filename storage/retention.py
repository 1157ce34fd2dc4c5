"""Keeping a job's disk use bounded. The ledger is never touched."""

import shutil
from pathlib import Path

from storage.fetching import forget_revisions
from storage.state import JobState
from storage.tracking.outbox import artifacts_folder, waiting_records


def expire(state: JobState, keep_nights: int) -> tuple[list[str], list[str]]:
    """Drop old nights and versions from `state`, and return the uids of each."""
    old_nights, state.nights = state.nights[:-keep_nights], state.nights[-keep_nights:]
    kept = _kept_versions(state)
    old_versions = [version for version in state.versions if version.number not in kept]
    state.versions = [version for version in state.versions if version.number in kept]
    return [night.uid for night in old_nights], [version.uid for version in old_versions]


def remove_expired_files(folder: Path, state: JobState) -> None:
    """Delete what the committed `state` no longer names, and what killed runs left behind."""
    waiting = waiting_records(folder)
    for path in waiting:
        if not path.stem.endswith(tuple(night.uid for night in state.nights)):
            shutil.rmtree(artifacts_folder(path), ignore_errors=True)
    # While MLflow is down its versions wait too, so that its numbers stay the same as ours.
    if len(waiting) <= 1:
        kept = {f"{version.number}.npz" for version in state.versions}
        for path in folder.glob("models/*"):
            if path.name not in kept:
                path.unlink()
    forget_revisions(folder, min(night.revision for night in state.nights))
    for path in folder.glob(".state.json.*.tmp"):
        path.unlink()


def _kept_versions(state: JobState) -> set[int | None]:
    """Those of the kept nights and their parents, the champion, and all that a rollback may want."""
    champion = state.champion
    assert champion is not None
    used = {night.version for night in state.nights}
    parents = {version.parent for version in state.versions if version.number in used}
    restored = {version.number for version in state.versions if version.restored}
    # The highest number stays so that no number is ever used twice.
    highest = state.versions[-1].number
    return {*used, *parents, *restored, state.former_net, champion.number, champion.replaced, highest}
