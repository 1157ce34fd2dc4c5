"""The installed command, run as a user with a home folder and no settings of the test process."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from tests.support.services import BIN

_NOT_INHERITED = ("PREFECT", "MLFLOW", "MPL", "XDG", "NIGHTCAST", "DO_NOT_TRACK")


def user_environment(folder, **settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    return inherited | {"HOME": str(folder / "user"), **settings}


def nightcast(folder, *arguments, **settings):
    environment = user_environment(folder, **settings)
    result = subprocess.run(
        [BIN / "nightcast", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


@contextmanager
def background(folder, program, *arguments, **settings):
    """Yields the process, whose `output()` is all it has printed. Its whole tree ends with the block."""
    folder.mkdir(exist_ok=True)
    log = folder / f"{program}-{arguments[0]}.out"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [BIN / program, *map(str, arguments)],
            cwd=folder,
            env=user_environment(folder, **settings),
            stdout=output,
            stderr=output,
        )
    process.output = log.read_text
    try:
        yield process
    finally:
        if process.poll() is None:
            kill(family(process))
        process.wait()


def family(process):
    return [parent := psutil.Process(process.pid), *parent.children(recursive=True)]


def living(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def eventually(condition, *alive, seconds=240):
    """The first true value of `condition`. Fails early if one of the `alive` processes ends."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        running = all(process.poll() is None for process in alive)
        assert running and time.monotonic() < deadline, "\n".join(process.output() for process in alive)
        time.sleep(0.2)
    return value
