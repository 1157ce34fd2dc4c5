import re

import pytest

from nightcast.commands.init import init
from nncore.errors import SettingsError
from storage.jobs import load_jobs


def test_the_file_loads_also_with_its_examples_switched_on(tmp_path):
    config = tmp_path / "nightcast.toml"
    init(["ete.at,^GSPC", "M&M.NS"], config)
    assert load_jobs(config)["closes"].source.symbols == ("ETE.AT", "^GSPC", "M&M.NS")
    config.write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", config.read_text()))
    assert {job.group for job in load_jobs(config).values()} == {"closes", "sales", "cash"}


def test_it_never_overwrites(tmp_path):
    config = tmp_path / "nightcast.toml"
    config.write_text("mine")
    with pytest.raises(SettingsError, match="exists"):
        init(None, config)
    assert config.read_text() == "mine"


def test_a_bad_symbol_writes_nothing(tmp_path):
    with pytest.raises(SettingsError, match="not a Yahoo symbol"):
        init(['A"]'], tmp_path / "nightcast.toml")
    assert list(tmp_path.iterdir()) == []
