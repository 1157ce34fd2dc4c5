"""Installed outside the checkout, with only the declared dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import user_environment

ROOT = Path(__file__).parent.parent
UV = Path(sys.executable).with_name("uv")


def run(*command, cwd, **options):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that the test sees what is not committed yet."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "All", cwd=folder)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_and_a_report_work_among_the_users_own_modules(source, repository, tmp_path):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(UV, "build", "--system-certs", "--out-dir", tmp_path, repository, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    run(UV, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    pinned = "--constraint", ROOT / "requirements.lock"
    run(UV, "pip", "install", "--system-certs", "--python", "venv", *pinned, requirement, cwd=tmp_path)

    folder, nightcast = tmp_path / "my work", tmp_path / "venv/bin/nightcast"
    folder.mkdir()
    for name in ("tasks", "storage", "flows"):
        (folder / f"{name}.py").write_text(f"raise SystemExit('the user\\'s {name}.py was imported')")
    options = {"cwd": folder, "env": user_environment(tmp_path)}
    printed = run(nightcast, "demo", **options)
    assert "S&P 500" in printed and "MLflow" in printed
    assert (folder / ".nightcast/mlflow.db").exists() and list(folder.glob(".nightcast/jobs/*/report.html"))
    run(nightcast, "forecast", ".nightcast/demo.csv", "--report", "report.html", **options)
    assert "NASDAQ" in (folder / "report.html").read_text()
