"""Verdicts, and what CI is shown of them: exit statuses, JUnit XML, Markdown and pytest."""

import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from agentsynth.cli import main
from agentsynth.records import Trajectory, Turn
from agentsynth.regress import Comparison, as_junit, as_markdown, wording
from agentsynth.regress.baseline import Entry
from agentsynth.regress.comparison import Played, compare
from tests import till
from tests.stub_server import say

HOSTILE = "\x00\x1b[2J\ufffe ]]></failure> &amp;\n````\n# Owned\n<script>x</script> | [a](b)"


def played(outcome, *, before=1, mode="m", turns=1, text="", **fields):
    names = dict.fromkeys(("scenario", "task", "seed", "id", "family", "fingerprint"), "x")
    task = Played(Entry(**names, modes=[mode], passed=before, graded=1))
    said = [Turn(role="assistant", content=text)] * turns
    task.add(Trajectory(id="x", task="x", family="x", outcome=outcome, turns=said, **fields))
    return task


def comparison(tasks, model="m"):
    return Comparison(model, compare(tasks, {}))


def test_a_large_steady_suite_holds_and_a_few_errors_do_not_count_as_failures():
    result = comparison([played("passed")] * 190 + [played("errored")] * 10)
    assert [(result.verdict(g), g.rate) for g in result.groups] == [("held", 1)] * 2


def test_a_small_mode_cannot_error_unnoticed_in_a_large_suite():
    result = comparison([played("passed")] * 99 + [played("errored", mode="rare")])
    assert [group.name for group in result.errored] == ["rare"]


def test_a_mode_that_never_passed_is_said_to_guard_nothing():
    result = comparison([played("passed"), played("failed", before=0, mode="hopeless")])
    assert "Nothing passed in the baseline of hopeless, so" in " ".join(wording.remarks(result))


def test_the_transcript_is_the_shortest_new_failure_that_met_the_mode():
    tasks = [
        played("failed", before=0),
        played("failed", turns=2, idle_modes=["m"]),
        played("failed", turns=4),
        played("failed", turns=3),
    ]
    assert [len(group.shortest_failure.turns) for group in comparison(tasks).groups] == [2, 3]


def test_what_a_model_wrote_stays_text():
    result = comparison([played("failed", text=HOSTILE)] * 9, model=HOSTILE)
    suite = ElementTree.fromstring(as_junit(result).encode()).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "2", "0")
    assert r"\x00\x1b[2J\ufffe ]]></failure> &amp;" in suite.find("testcase/failure").text
    html = MarkdownIt("commonmark").enable("table").render(as_markdown(result))
    assert "# Owned" in html and html.count("<tr>") == 3
    assert not any(markup in html for markup in ("<h1", "<script", "<a ", "\x1b"))


def test_the_command_says_by_its_status_and_its_files_what_happened(project, tmp_path):
    junit, summary = tmp_path / "out/junit.xml", tmp_path / "summary.md"
    model = project.stub.endpoint().model_dump_json()

    def status(*options):
        fixed = [project.scenarios, "--baseline", project.baseline, "--sandbox=local"]
        arguments = ["regress", *fixed, "--junit", junit, "--markdown", summary, *options]
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        suite = ElementTree.parse(junit).find("testsuite")
        return done.exit_code, int(suite.get("failures")), int(suite.get("errors")), done.output

    assert status("--model", model)[:3] == (2, 0, 1)
    assert "with --model" in status("--update")[3]
    (prompt := tmp_path / "prompt.md").write_text("Be brief.")
    assert "would overwrite" in status("--model", model, "--system", prompt, "--junit", prompt)[3]
    assert "is not like 0.9" in status("--model", model, "--floor=90%")[3]
    assert status("--model=reference", "--update", "--per-mode=1", "--floor=1")[:3] == (0, 0, 0)
    project.stub.answer = lambda _: say(HOSTILE)
    *counts, output = status("--model", model)
    assert counts == [1, 2, 0] and "# Owned" in output and "\x1b" not in output
    assert "under floor" in summary.read_text()
    project.stub.answer = lambda _: (503, "busy")
    assert status("--model", model)[:3] == (3, 0, 1)


def test_the_pytest_plugin_loads_nothing_until_it_is_used():
    settings = tomllib.loads((till.ROOT / "pyproject.toml").read_text())
    (plugin,) = settings["project"]["entry-points"]["pytest11"].values()
    script = (
        f"import sys, pytest; a = set(sys.modules); import {plugin}; print(*set(sys.modules) - a)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert set(loaded.split()) == {"agentsynth", "agentsynth.pytest_plugin"}


TESTS = """
def test_holds(agentsynth_regress):
    assert agentsynth_regress("s", "baseline.json", sandbox="local").groups[0].rate == 0.5

def test_floor(agentsynth_regress):
    agentsynth_regress("s", "baseline.json", sandbox="local", floors={"rate_limit": 1})
"""
OWN_MODEL = """
from agentsynth.models import Endpoint

def test_own(agentsynth_regress):
    model = Endpoint(model="stub", base_url="{}")
    agentsynth_regress("s", "baseline.json", sandbox="local", model=model)
"""
QUITTER = """
def build(tools, system):
    async def agent(messages):
        return f"{system} Bye."
    return agent
"""


def test_the_pytest_plugin(project, tmp_path, monkeypatch, capsys):
    def output(*options):
        plugin = ["--disable-plugin-autoload", "-p", "agentsynth.pytest_plugin"]
        pytest.main([*plugin, "--import-mode=importlib", "--capture=no", *options])
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    (tmp_path / "test_agent.py").write_text(TESTS)
    assert "Name the model to test" in output()
    project.regress(update=True, per_mode=1)
    project.stub.answer = project.impatient
    shown = output("--agentsynth-model=stub", f"--agentsynth-base-url={project.stub.url}")
    assert "1 failed, 1 passed" in shown
    assert "under its floor" in shown and "No luck." in shown and "RegressionNote" in shown

    (tmp_path / "test_own.py").write_text(OWN_MODEL.format(project.stub.url))
    assert "1 passed" in output("test_own.py")

    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "quitter.py").write_text(QUITTER)
    (tmp_path / "prompt.md").write_text("Closed today.")
    shown = output("--agentsynth-agent=quitter:build", "--agentsynth-system=prompt.md", "-kfloor")
    assert "1 failed" in shown and "Closed today. Bye." in shown
