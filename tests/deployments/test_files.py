import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from storage.jobs.loading import read_job_file

DEPLOYMENTS = Path(__file__).parents[2] / "deployments"


@pytest.mark.parametrize("example", sorted(DEPLOYMENTS.glob("examples/*.toml")), ids=lambda path: path.name)
def test_an_example_is_a_valid_job_file_with_a_schedule(example):
    assert any(job.schedule for job in read_job_file(example).jobs.values())


def test_compose_opens_only_loopback_and_has_no_default_secret():
    text = (DEPLOYMENTS / "compose/compose.yaml").read_text()
    services = YAML(typ="safe").load(text)["services"].values()
    assert {port.split(":")[0] for service in services for port in service.get("ports", ())} == {"127.0.0.1"}
    used = dict(re.findall(r"\$\{(\w+)(.*?)\}", text))
    assert set(used) == set(re.findall(r"^(\w+)=$", (DEPLOYMENTS / "compose/env.example").read_text(), re.M))
    assert {name for name, rule in used.items() if rule != ":?"} == {
        "NIGHTCAST_WEBHOOK_URL",
        "NIGHTCAST_CLUSTER",
    }
