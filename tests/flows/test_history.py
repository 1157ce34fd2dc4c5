from datetime import UTC, datetime, timedelta


def test_only_old_flow_runs_are_forgotten(prefect_server):
    from prefect import flow, get_client
    from prefect.states import Scheduled

    from flows.history import forget_old_runs

    with get_client(sync_client=True) as client:
        states = [Scheduled(scheduled_time=datetime.now(UTC) - timedelta(days=days)) for days in (91, 89)]
        old, recent = (client.create_flow_run(flow(lambda: None, name="past"), state=s).id for s in states)
        forget_old_runs()
        assert {run.id for run in client.read_flow_runs()} & {old, recent} == {recent}
