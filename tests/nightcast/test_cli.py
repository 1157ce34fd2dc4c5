"""The installed command as a process."""

import re
import signal
from importlib.metadata import version

import pytest

from tests.support.commands import background, eventually, nightcast
from tests.support.series import prices


@pytest.fixture
def folder(tmp_path):
    prices().add_prefix("Αθήνα ").to_csv(tmp_path / "closes.csv")
    return tmp_path


def imported(result):
    assert result.returncode == 0
    return set(re.findall(r"(?m)^import time:.*\| +(\w+)", result.stderr))


def test_help_imports_no_library_of_the_product(tmp_path):
    result = nightcast(tmp_path, "--help", PYTHONPROFILEIMPORTTIME="1")
    assert "backtest" in result.stdout and "typer" in imported(result)
    assert not imported(result) & {"numpy", "pandas", "prefect", "mlflow", "scipy", "sqlalchemy"}


@pytest.mark.parametrize("command", [["forecast"], ["backtest", "--train-until", "2024-06-01"]], ids=str)
def test_the_quick_path_needs_no_services_no_state_and_no_wide_code_page(folder, command):
    result = nightcast(folder, *command, "closes.csv", PYTHONPROFILEIMPORTTIME="1", PYTHONIOENCODING="ascii")
    assert "baseline" in result.stdout and "Warning" not in result.stderr and "numba" in imported(result)
    assert not imported(result) & {"prefect", "mlflow", "sklearn", "matplotlib", "plotly"}
    assert [path.name for path in folder.iterdir()] == ["closes.csv"]


def test_the_version_is_shown(tmp_path):
    assert nightcast(tmp_path, "--version").stdout == f"nightcast {version('nightcast')}\n"


def test_errors_are_one_line_and_a_failing_status(tmp_path):
    result = nightcast(tmp_path, "init", "--config", "absent/jobs.toml")
    assert (result.returncode, result.stderr) == (1, "Error: absent/jobs.toml: No such file or directory\n")


def test_ctrl_c_ends_quietly_and_keeps_the_old_output(tmp_path):
    prices(20, 3000).to_parquet(tmp_path / "closes.parquet")
    (tmp_path / "out.csv").write_text("old")
    arguments = "closes.parquet", "--train-until", "2018-01-01", "--refit-every", "1", "--out", "out.csv"
    with background(tmp_path, "nightcast", "backtest", *arguments) as process:
        eventually(lambda: "Training" in process.output(), process)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert "Traceback" not in process.output() and (tmp_path / "out.csv").read_text() == "old"
