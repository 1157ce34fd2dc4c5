import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from nightcast.cli import app


@pytest.fixture
def prices(tmp_path):
    days = pd.bdate_range("2024-01-01", periods=60, name="date")
    steady = 100 + np.arange(60) % 2
    crashed = pd.Series(np.where(days < "2024-03-01", steady, steady - 50), days).drop(days[10:13])
    frame = pd.DataFrame({"[/bold]": crashed, "calm": steady, "broken": ["oops", *steady[1:]]}, days)
    frame.to_csv(tmp_path / "prices.csv")
    return str(tmp_path / "prices.csv")


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *arguments], catch_exceptions=False).stdout


def test_json_has_ends_gaps_and_jumps(prices):
    report = json.loads(inspect(prices, "--json"))
    crashed, calm = report["series"]
    assert crashed == {
        "name": "[/bold]",
        "count": 57,
        "first_date": "2024-01-01",
        "first_value": 100,
        "last_date": "2024-03-22",
        "last_value": 51,
        "missing_days": 3,
        "gaps": [{"after": "2024-01-12", "before": "2024-01-18", "missing_days": 3}],
        "jump_count": 1,
        "jumps": [{"date": "2024-03-01", "previous": 101, "value": 50}],
    }
    assert calm["gaps"] == calm["jumps"] == []
    assert list(report["problems"]) == ["broken"]


def test_the_report_shows_names_as_they_are(prices):
    text = inspect(prices)
    assert "[/bold]: 3 days after 2024-01-12" in text
    assert "[/bold]: 101 to 50 on 2024-03-01" in text
    assert "broken: 'oops' in line 2" in text
    assert "separated by commas" in text


@pytest.mark.parametrize("flags", [["--series", "[/bold],calm"], ["--series", "[/bold]", "--series", "calm"]])
def test_series_are_repeated_or_separated_by_commas(prices, flags):
    report = json.loads(inspect(prices, "--json", *flags))
    assert ([series["name"] for series in report["series"]], report["problems"]) == (["[/bold]", "calm"], {})


def test_repeated_unit_errors_in_a_short_file_are_flagged(tmp_path):
    closes = [15, 15, 0.15, 15, 15.1, 15.1, 0.151, 0.151, 15, 15]
    pd.Series(closes, pd.bdate_range("2024-01-01", periods=10), name="Close").to_csv(tmp_path / "a.csv")
    assert json.loads(inspect(str(tmp_path / "a.csv"), "--json"))["series"][0]["jump_count"] == 4
