from typer.testing import CliRunner

from nightcast.cli import app

JOB = '[jobs.{}]\nsource = {{ type = "file", path = "values.csv" }}\n'


def test_commands_look_at_the_demo_until_there_is_a_job_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NIGHTCAST_HOME", raising=False)
    invoke = CliRunner().invoke
    assert "nightcast init" in str(invoke(app, ["status"]).exception)

    (tmp_path / ".nightcast").mkdir()
    (tmp_path / ".nightcast/demo.toml").write_text(JOB.format("shown"))
    assert "shown" in invoke(app, ["status"]).output
    assert "no version yet" in str(invoke(app, ["rollback", "shown"]).exception)
    assert "no forecasts yet" in str(invoke(app, ["export", "shown", "--out", "out.csv"]).exception)
    assert "no job file" in str(invoke(app, ["status", "--config", "nightcast.toml"]).exception)

    (tmp_path / "nightcast.toml").write_text(JOB.format("mine"))
    output = invoke(app, ["status"]).output
    assert "mine" in output and "shown" not in output
