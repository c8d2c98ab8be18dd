"""The manual's examples are the files that ship, and its commands work."""

import ast
import importlib
import re
import shlex
import shutil

import pytest

from agentsynth.cli import main
from tests import till

EXAMPLE = till.ROOT / "examples/library"
PAGES = [till.ROOT / "README.md", *sorted((till.ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (till.ROOT / page).read_text(), re.DOTALL)


def test_the_tutorial_works_as_written(tmp_path, needs_local):
    (toolkit,), (scenario,) = (blocks("docs/tutorial.md", each) for each in ("python", "yaml"))
    assert toolkit == (EXAMPLE / "library.py").read_text()
    assert scenario == (EXAMPLE / "library.yaml").read_text()
    assert scenario.count("\n") < 40
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    for line in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
        done = till.cli(*shlex.split(line)[1:], cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert list((tmp_path / "data").glob("*.parquet"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_options_and_imports_exist(page):
    text = page.read_text().replace("\\\n", " ")
    for name, rest in re.findall(r"(?m)(?:^|`)agentsynth ([a-z]+)( [^`\n]*)", text):
        if command := main.get_command(None, name):  # or else it is a sentence about us
            known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
            unquoted = re.sub(r"'[^']*'|\"[^\"]*\"|#.*", "", rest)
            assert set(re.findall(r" (--[\w-]+)", unquoted)) <= known, f"{name}{rest}"
    for node in (node for code in blocks(page, "python") for node in ast.walk(ast.parse(code))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("agentsynth"):
            module = importlib.import_module(node.module)
            assert all(hasattr(module, each.name) for each in node.names), ast.unparse(node)


def test_the_environment_example_runs(monkeypatch, capsys, needs_local):
    monkeypatch.chdir(EXAMPLE)
    exec(next(code for code in blocks("docs/agents.md", "python") if "Environment" in code), {})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["0.0"] * 4


def test_the_python_example_runs(tmp_path, monkeypatch, capsys, needs_local):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/architecture.md", "python")[0], {})
    assert capsys.readouterr().out.count("days left") == 10
