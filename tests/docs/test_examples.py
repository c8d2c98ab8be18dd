"""Every example of the manual is run, page by page in a scratch project, or is in not_run.py."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from agentsynth.gate import GateSettings
from agentsynth.scenario import load_scenarios, starter
from agentsynth.scenario.document import Document
from agentsynth.simulate import simulate
from tests.docs import project, shell
from tests.docs.not_run import runs
from tests.docs.pages import PAGES, blocks
from tests.till import ROOT

# What a page's YAML fragments are a part of, until it shows a whole scenario.
BASES = {"backends": "examples/postgres-api/stock.yaml"}
SHOP = "scenarios/shop.yaml"


@pytest.fixture(scope="module")
def given(tmp_path_factory, needs_local):
    return project.build(tmp_path_factory.mktemp("given"))


@pytest.fixture
def reader(given, tmp_path, stub, monkeypatch):
    """In a fresh project, on a machine with no Docker, where `init` writes the small scenario."""
    monkeypatch.chdir(shutil.copytree(given / "project", tmp_path / "project"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    monkeypatch.setenv("TEACHER_KEY", "key")
    monkeypatch.setenv("AGENTSYNTH_ROUND_DIR", "runs/earlier/round-1")
    shutil.copytree(given / "run", "runs/earlier/round-1/fresh")
    monkeypatch.setattr(sys, "path", list(sys.path))
    shipped = starter.starter_folder
    small = {"scenarios": given / "project/scenarios"}
    monkeypatch.setattr(starter, "starter_folder", lambda name: small.get(name) or shipped(name))
    stub.answer = project.answer


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_page_runs(page, reader, given, stub, tmp_path):
    examples = []
    for block in blocks(page):
        text = "\n".join(part for part in block.parts if runs(page, part))
        text = re.sub(r"https?://[\w.:-]+/v1\b", stub.url, text)
        if block.file:
            project.save(Path(block.file), text)
        if text and not (block.file and block.language == "sh"):
            examples.append((block.language, text))

    whole = "\n".join(text for _, text in examples)
    made = re.findall(r'(?:--out |out=")(runs/[\w-]+)', whole)
    for earlier in set(re.findall(r"runs/[\w-]+", whole)) - set(made):
        shutil.copytree(given / "run", earlier)

    base = ROOT / BASES.get(page, SHOP)
    for language, text in examples:
        match language:
            case "sh":
                shell.run(text)
            case "python":
                exec(compile(text, f"an example in {page}", "exec"), {"__name__": "example"})
            case "yaml":
                base = load(text, base, tmp_path / "clone")
            case "json":
                json.loads(text)
            case _:
                assert not language, "use sh, python, yaml or json"
                assert not re.search(r"(?m)^(agentsynth|python|pip) ", text), "mark it as sh"


def load(text, base, clone):
    """Try settings for the gate, a scenario, or a part of `base`. Returns the next base."""
    path = Path("example.yaml").absolute()
    path.write_text(text)
    shown = Document(path).data
    if shown.keys() <= GateSettings.model_fields.keys():
        GateSettings.load(path)
        return base
    if "tasks" in shown:
        play(path)
        return path.replace(path.with_stem("whole"))
    merged = json.dumps(Document(base).data | shown)
    if base.is_relative_to(ROOT):
        for name in ("scenarios", "tools", "sandboxes", "examples"):
            shutil.copytree(ROOT / name, clone / name, dirs_exist_ok=True)
        path = clone / base.relative_to(ROOT)
        for saved in Path().glob("*.py"):
            shutil.copy(saved, path.parent)
    path.write_text(merged)
    play(path)
    return base


def play(path):
    (scenario,) = load_scenarios(path)
    if not scenario.spec.services:  # which need Docker, and their images
        episodes = simulate(path, tasks=3 if scenario.modes else 1).episodes
        assert episodes.passed == episodes.total > 0


@pytest.mark.parametrize(
    "example", ["ls", "agentsynth check absent/ || true", "echo $set_in_another_block"]
)
def test_a_command_that_does_not_run_fails_its_page(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError):
        shell.run(example)


def test_the_tutorial_shows_the_files_that_ship():
    shown = {block.text for block in blocks("tutorial")}
    for name in ("library.py", "library.yaml", "train.py"):
        assert (ROOT / "examples/library" / name).read_text() in shown
    assert (ROOT / "examples/library/library.yaml").read_text().count("\n") < 40
