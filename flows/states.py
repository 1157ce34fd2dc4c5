"""The names of the states that a night ends in, which the alerts listen for."""

COMPLETED, NOTHING_NEW = "Completed", "NothingNew"
NEEDS_ATTENTION, PARTIAL, FAILED = "NeedsAttention", "Partial", "Failed"

CLEAN = (COMPLETED, NOTHING_NEW)
WORST_FIRST = ("Crashed", FAILED, "TimedOut", PARTIAL, NEEDS_ATTENTION)
