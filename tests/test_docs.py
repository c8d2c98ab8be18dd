"""The manual's examples are the files that ship, and its commands work."""

import re
import shlex
import shutil

import pytest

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


def test_the_python_example_runs(tmp_path, monkeypatch, capsys, needs_local):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/architecture.md", "python")[0], {})
    assert capsys.readouterr().out.count("days left") == 10
