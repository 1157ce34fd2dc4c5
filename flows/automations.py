"""What the Prefect server watches for. It still alerts when the run, its worker or their host is dead."""

import os
from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from prefect.blocks.notifications import SlackWebhook
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import StateType
from prefect.events.actions import ChangeFlowRunState, SendNotification
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture

from flows import states
from flows.webhook import MOST_CHARACTERS, WEBHOOK_VARIABLE, has_webhook, notification_block
from storage.status import LATE_AFTER

TAG = "nightcast"  # of our deployments, and so of their runs
BLOCK_NAME = "nightcast-alerts"
SILENT_AFTER = timedelta(minutes=20)  # longer than Prefect may hold back the event of a run's end

_WENT_WRONG, _NEVER_RAN = "Nightcast: a night went wrong", "Nightcast: a night never ran"
_ENDS = (*states.CLEAN, *states.WORST_FIRST, "Cancelled")
_LINK = "\n{{ flow_run|ui_url }}"


def install_automations(client: SyncPrefectClient) -> bool:
    """Returns whether alerts are on. With the webhook's variable unset they stay as they are."""
    _save(client, _lost_run())
    if has_webhook():
        block = notification_block().save(BLOCK_NAME, overwrite=True)
        assert isinstance(block, UUID)
        _save(client, _went_wrong(block))
        _save(client, _never_ran(block))
    elif WEBHOOK_VARIABLE in os.environ and client.read_automations_by_name(_WENT_WRONG):
        for name in (_WENT_WRONG, _NEVER_RAN):
            for automation in client.read_automations_by_name(name):
                client.delete_automation(automation.id)
        SlackWebhook.delete(BLOCK_NAME)
    return any(automation.enabled for automation in client.read_automations_by_name(_WENT_WRONG))


def _went_wrong(block: UUID) -> AutomationCore:
    job, state = "{{ deployment.name }}", "{{ event.resource['prefect.state-name'] }}"
    message = f"{{{{ event.resource['prefect.state-message'][:{MOST_CHARACTERS}] }}}}"
    notify = SendNotification(
        block_document_id=block,
        subject=f"Nightcast: {job}: {state}",
        body=f"{job}: {state}. {message}{_LINK}",
    )
    # The window makes one alert of the two events that tell of the same end.
    trigger = _trigger({states.TROUBLE_EVENT, *_events(states.WORST_FIRST)}, within=timedelta(hours=1))
    return AutomationCore(name=_WENT_WRONG, trigger=trigger, actions=[notify])


def _never_ran(block: UUID) -> AutomationCore:
    notify = SendNotification(
        block_document_id=block,
        subject="Nightcast: {{ deployment.name }}: never ran",
        body="{{ deployment.name }}: The run due at "
        "{{ flow_run.expected_start_time.strftime('%Y-%m-%d %H:%M %Z') }} "
        f"has not started. No worker is up, or an earlier run is stuck.{_LINK}",
    )
    trigger = _silence(("Late", "AwaitingConcurrencySlot"), ("Running", *_ENDS), LATE_AFTER)
    return AutomationCore(name=_NEVER_RAN, trigger=trigger, actions=[notify])


def _lost_run() -> AutomationCore:
    """Without this a run whose host died stays Running for ever."""
    crash = ChangeFlowRunState(
        name=None, state=StateType.CRASHED, message="Its process or host stopped answering.", force=False
    )
    trigger = _silence(("heartbeat",), ("heartbeat", *_ENDS), SILENT_AFTER)
    return AutomationCore(name="Nightcast: a run was lost", trigger=trigger, actions=[crash])


def _silence(after: Iterable[str], expect: Iterable[str], within: timedelta) -> EventTrigger:
    return _trigger(_events(expect), after=_events(after), posture=Posture.Proactive, within=within)


def _trigger(expect: set[str], **options: Any) -> EventTrigger:
    ours: dict[str, Any] = {"prefect.resource.id": f"prefect.tag.{TAG}", "prefect.resource.role": "tag"}
    return EventTrigger(match_related=ours, expect=expect, for_each={"prefect.resource.id"}, **options)


def _events(names: Iterable[str]) -> set[str]:
    return {f"prefect.flow-run.{name}" for name in names}


def _save(client: SyncPrefectClient, wanted: AutomationCore) -> None:
    """An update would restart the clock of each run that is being watched, so it needs a reason."""
    found = client.read_automations_by_name(wanted.name)
    if not found:
        client.create_automation(wanted)
    elif (found[0].trigger, found[0].actions) != (wanted.trigger, wanted.actions):
        client.update_automation(found[0].id, wanted)
