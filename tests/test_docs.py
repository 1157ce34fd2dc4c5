"""The manual's examples work. Those that need a server run with the web and flow tests."""

import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from nightcast.cli import app
from storage.fetching import fetch
from storage.jobs import load_jobs
from tests.support.series import long, prices, promoted

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITHOUT_SERVERS = ("init", "inspect", "forecast", "backtest")
PLACEHOLDER = re.compile(r"\[|\bFILE\b")


def blocks(page, language):
    found = re.findall(rf"(?ms)^(<!-- not run: [^\n]+ -->\n)?```{language}\n(.*?)^```", page.read_text())
    return [text for skipped, text in found if not skipped]


def shell_lines(page, program):
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", " ")
    return re.findall(rf"(?m)^(?:\w+=\S+ )*(?:\S+/)?{program} ([^|&>\n]+)", lines)


def mentions(page, program):
    return shell_lines(page, program) + re.findall(rf"`{program} ([^`\n]+)`", page.read_text())


def python_examples(page):
    return [text for text in blocks(page, "python") if not re.search(r"\b(httpx|mlflow)\.", text)]


def file_commands(page):
    lines = (shlex.split(line, comments=True) for line in shell_lines(page, "nightcast"))
    return [
        words for words in lines if words[0] in WITHOUT_SERVERS and not PLACEHOLDER.search(" ".join(words))
    ]


def links(page):
    return re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", page.read_text())


def pages_with(content):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if content(page)], ids=lambda page: page.name
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    sales, flags = promoted(length=910, ahead=64)
    long(sales.assign(south=sales / 2).rename(columns={"shop0": "north"}), ("shop", "date", "sales")).to_csv(
        "sales.csv", index=False
    )
    flags.to_csv("promotions.csv", index_label="date", header=["promo"])
    prices(3, 900).to_csv("closes.csv", index_label="date", header=["ACME", "Index", "Oil"])
    return tmp_path


@pages_with(python_examples)
def test_python_examples_run(page, folder):
    config = folder / "nightcast.toml"
    config.write_text('[jobs.sales]\nsource = { type = "file", path = "sales.csv" }\n')
    fetch(load_jobs(config)["sales"], folder / ".nightcast/jobs/sales", None, datetime.now(UTC))
    names = {}
    for example in python_examples(page):
        exec(compile(example, page.name, "exec"), names)


@pages_with(file_commands)
def test_file_commands_run(page, folder):
    for words in file_commands(page):
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, (words, result.output)


@pages_with(lambda page: mentions(page, "nightcast") + mentions(page, "make"))
def test_commands_and_their_options_exist(page):
    group = get_command(app)
    for line in mentions(page, "nightcast"):
        name = line.split()[0]
        assert name.startswith("--") or name in group.commands, line
        options = {
            option for parameter in group.commands.get(name, group).params for option in parameter.opts
        }
        assert set(re.findall(r"(?<![\w-])--[\w-]+", line.partition(" #")[0])) <= {*options, "--help"}, line
    targets = re.findall(r"(?m)^([\w-]+):(?!=)", (ROOT / "Makefile").read_text())
    assert {line.split()[0] for line in mentions(page, "make")} <= set(targets)


@pages_with(lambda page: blocks(page, "toml"))
def test_job_files_load(page, tmp_path):
    for text in blocks(page, "toml"):
        (tmp_path / "nightcast.toml").write_text(text)
        assert load_jobs(tmp_path / "nightcast.toml")


@pages_with(links)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
