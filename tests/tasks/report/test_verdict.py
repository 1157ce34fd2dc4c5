import subprocess
import sys

import pytest

from nncore.record import Verification
from tasks.report.verdict import verdict


def verified(skill, p_value, direction_p_value=0.5):
    return Verification("", "", 1200, {}, "naive", skill, 0, 0, p_value, direction_p_value, {}, [])


@pytest.mark.parametrize(
    ("verification", "served", "start", "end"),
    [
        (verified(0.04, 0.01), "net", "The net is 4.0% more accurate than", "days; no skill on direction."),
        (verified(0.04, 0.01, 0.01), "net", "The net is 4.0% more accurate", "; some skill on direction."),
        (verified(0.04, 0.3), "net", "The net is 4.0% ahead", "could be chance; no skill on direction."),
        (verified(-0.0001, 0.5), "net", "The net is level with", "no skill on direction."),
        (verified(-0.1, 0.9, 0.01), "naive", "The net is 10.0% less accurate", "from the “naive” baseline."),
    ],
)
def test_the_verdict_claims_only_what_the_tests_allow(verification, served, start, end):
    words = verdict(verification, served)
    assert words.startswith(start)
    assert words.endswith(end)
    assert "1,200 unseen days" in words


def test_the_verdict_imports_nothing_heavy():
    code = "import sys, tasks.report.verdict; print({'jinja2', 'pandas', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
