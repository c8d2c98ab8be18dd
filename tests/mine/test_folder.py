"""The output folder stands on its own, and never replaces what a user wrote."""

import shutil

import pytest

from agentsynth.errors import BadInput
from agentsynth.mine.folder import Folder
from agentsynth.records import Task
from agentsynth.scenario import load_scenarios
from agentsynth.scenario.document import Document
from agentsynth.scenario.dumping import as_yaml
from tests import till

TASK = Task(
    id="1", scenario="till", template="job", family="f", seed="007", language="en", requests=[]
)
MODE = "from agentsynth.modes import Mode\nclass Odd(Mode):\n    name = 'odd'\n"


@pytest.fixture
def source(tmp_path):
    home = tmp_path / "project"
    files = {
        "a/data.sql": "CREATE TABLE a (x);",
        "b/data.sql": "CREATE TABLE b (x);",
        "tree/config.yaml": "not: a scenario",
        "policy.md": "Be {{ kind }}.",
        "odd.py": MODE,
        "sandboxes/own/Dockerfile": "FROM scratch",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    path = till.write(
        home / "scenarios",
        modes={"odd": {"file": "../odd.py"}, "transient_error": None},
        state={"fixture": ["../a/data.sql", str(home / "b/data.sql"), "../tree"], "setup": "stock"},
        system={"file": "../policy.md"},
        sandbox="own",
    )
    return load_scenarios(path)[0]


def test_a_copy_outlives_its_source(source, tmp_path):
    Folder(tmp_path / "out", [source]).add(source, [TASK])
    shutil.rmtree(tmp_path / "project")
    (copy,) = load_scenarios((tmp_path / "out").rename(tmp_path / "moved"))
    assert copy.blueprint.for_worker() == source.blueprint.for_worker()
    assert (copy.blueprint.image / "Dockerfile").read_text() == "FROM scratch"
    assert (copy.system, list(copy.modes)) == (source.system, ["odd", "transient_error"])
    assert copy.spec.tasks == source.spec.tasks
    assert [case.seed for case in copy.spec.cases] == ["007"]


@pytest.mark.parametrize("one_line", [False, True])
def test_values_are_read_back_as_they_were(one_line, tmp_path):
    texts = [
        "007",
        "10:30",
        "no",
        "tRue",
        "",
        "1.5",
        "{{ x }}",
        "a: b #c",
        "x\n y\u2028\x85",
        "退款",
        "~",
    ]
    data = {"values": [*texts, 1e-7, 1e22, 2.0, 3, None, True]}
    (tmp_path / "file.yaml").write_text(as_yaml(data, one_line=one_line))
    assert repr(Document(tmp_path / "file.yaml").data) == repr(data)


def test_other_files_are_refused(source, tmp_path):
    copied = (tmp_path / "project" / name / "inside" for name in ("tree", "sandboxes/own"))
    for taken in (source.path.parent, source.path, *copied):
        with pytest.raises(BadInput, match="another --out"):
            Folder(taken, [source])


def test_cases_are_not_added_to_a_copy_that_would_make_other_tasks_of_them(source, tmp_path):
    Folder(tmp_path / "out", [source]).add(source, [TASK])
    file = tmp_path / "out/till/till.yaml"
    text = file.read_text()
    for edited, problem in (
        (f"{text}description: ''\n", "must end"),
        (text.replace("Refund", "Pay"), "differ"),
    ):
        file.write_text(edited)
        with pytest.raises(BadInput, match=problem):
            Folder(tmp_path / "out", [source])
