"""A night that kills its own process just before a chosen write."""

import os
import signal
import sys
from importlib import import_module

from sqlalchemy import Engine, event

from tests.support.services import Site

for module in ("flows.nightly", "tasks.night.documents", "storage.tracking.registry"):
    import_module(module)


def run_night(root, kill_at, writes):
    """Count the renames of files and the writes to MLflow's database, and die at number `kill_at`."""

    def count():
        writes.value += 1
        if writes.value == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_audit(name, arguments):
        if name == "os.rename" and str(arguments[0]).startswith(str(root)):
            count()

    def on_statement(connection, cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE")):
            count()

    sys.addaudithook(on_audit)
    event.listen(Engine, "before_cursor_execute", on_statement)
    assert Site(root).run(1).is_completed()
