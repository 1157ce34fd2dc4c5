import sys

import pytest

from benchmarks.processes import RunFailedError, measure

HOLD = "import time; held = b'x' * 100_000_000; time.sleep({})"


def test_memory_of_a_child_process_counts():
    start_child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {HOLD.format(1)!r}])"
    assert 0.1 < measure([sys.executable, "-c", start_child]).gigabytes < 0.2


def test_a_command_is_killed_past_the_cap():
    with pytest.raises(RunFailedError, match="past the cap"):
        measure([sys.executable, "-c", HOLD.format(30)], cap_gigabytes=0.05)


def test_a_crash_is_a_failure_even_with_an_expected_status():
    with pytest.raises(RunFailedError, match="ZeroDivisionError"):
        measure([sys.executable, "-c", "1 / 0"], exits=(0, 1))
