"""Rounds against a scripted model that is better once it has been "trained"."""

import json
import os
import re
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from agentsynth.cli import main
from agentsynth.errors import BadInput, CheckFailed, InfrastructureError
from agentsynth.gate import GateSettings
from agentsynth.iterate import iterate
from agentsynth.iterate.training import run_training
from agentsynth.mine import mine
from agentsynth.progress import Progress
from agentsynth.regress import Baseline
from agentsynth.store.ledger import Decision, Ledger
from tests import till

TASK = till.STATUS_TASK | {
    "slots": {"amount": {"type": "money", "choices": list(range(1, 13))}},
    "say": "I paid {{ amount }}. What is the status of order 4107?",
    "solution": [till.LOOK | {"args": {"order_id": "4107"}}, *till.STATUS_TASK["solution"][1:]],
}
TRAIN = """
echo "$AGENTSYNTH_ROUND $AGENTSYNTH_MODEL $AGENTSYNTH_DATA $AGENTSYNTH_ALL_DATA" \\
    >> "$AGENTSYNTH_ROUND_DIR/../trainings"
echo "tuned-$AGENTSYNTH_ROUND" > "$AGENTSYNTH_NEXT_MODEL"
"""


class Killed(BaseException):
    pass


class KillAt(Progress):
    """Ends the run when it first reaches each of these phases, in turn."""

    def __init__(self, *labels):
        self.labels = list(labels)

    def start(self, label, total=None):
        if self.labels and label.startswith(self.labels[0]):
            raise Killed(self.labels.pop(0))


@pytest.fixture
def trainee(project, stub, monkeypatch):
    monkeypatch.setattr("agentsynth.iterate.rounds.mine", partial(mine, variants=3, episodes=10))
    project.write(TASK)
    stub.answer = lambda body: (project.impatient if body["model"] == "stub" else project.careful)(
        body
    )


def rounds(project, **options):
    defaults = {"rounds": 1, "tasks": 8, "rollouts": 1, "per_mode": 2, "format": "openai"}
    return iterate(
        project.scenarios,
        model=project.stub.endpoint(),
        out=project.folder / "loop",
        sandbox="local",
        gate=GateSettings(skip=["semantic", "balance"]),
        **defaults | {"train": TRAIN} | options,
    )


@pytest.mark.usefixtures("trainee")
def test_rounds_resume_at_any_step_and_never_train_on_their_suite(project):
    out = project.folder / "loop"
    killer = KillAt("Playing", "Spawning", "Playing", "Exporting", "Training", "Playing")
    for _ in killer.labels[:]:
        with pytest.raises(Killed):
            rounds(project, progress=killer)
    before, after, last = rounds(project, rounds=2)

    assert before.evaluation.modes == {"plain": 1, "rate_limit": 0}
    assert [(each.model, each.evaluation.pass_rate) for each in (before, after, last)] == [
        ("stub", 0.5),
        ("tuned-1", 1),
        ("tuned-2", 1),
    ]
    assert before.evaluation.routes < after.evaluation.routes  # it has learnt to call again
    first, second = (line.split() for line in (out / "trainings").read_text().splitlines())
    assert (first[:2], second[:2]) == (["1", "stub"], ["2", "tuned-1"])
    assert second[3] == first[2] + os.pathsep + second[2]
    assert sum(after.data.values()) == sum(
        len(till.rows(Path(f))) for f in first[2].split(os.pathsep)
    )
    assert json.loads((out / "rounds.json").read_text())[2]["data"] == last.data
    assert {each.model for each in till.trajectories(out / "round-1/variants")} == {"stub"}

    suite = Baseline.load(out / "suite.json").cases
    played = [each for run in out.glob("*/fresh") for each in till.trajectories(run)]
    assert {t.family for t in played if t.outcome == "passed"} & {entry.family for entry in suite}
    trained = "".join(Path(file).read_text() for file in second[3].split(os.pathsep))
    assert slots_in(trained) and slots_in(trained).isdisjoint(slots_in(str(suite)))

    asked = len(project.stub.requests)
    arguments = [project.scenarios, "--out", out, "--format=openai", "--rounds=2", "--train=false"]
    model = project.stub.endpoint().model_dump_json()
    done = CliRunner().invoke(main, ["iterate", *map(str, arguments), "--model", model])
    assert re.search(r"2 +\d+ rows +100.0% .* tuned-2", done.output), done.output
    assert len(project.stub.requests) == asked
    with pytest.raises(BadInput, match="the seed"):
        rounds(project, seed=1)


@pytest.mark.usefixtures("trainee")
def test_training_honours_reviews_made_since_the_export(project):
    def trained_on(number):
        line = (project.folder / "loop/trainings").read_text().splitlines()[number]
        # An id is unique only within its run.
        (file,) = (f for f in line.split()[3].split(os.pathsep) if "round-1/data/fresh" in f)
        return {row["meta"]["id"] for row in till.rows(Path(file))}

    def reject_one():
        row = till.rows(project.folder / "loop/round-1/data/fresh/train.jsonl")[0]
        name, turn = row["meta"]["id"].rsplit(":", 1)
        Ledger(project.folder / "loop/round-1/fresh").add(Decision(name, int(turn), "reject"))
        return row["meta"]["id"]

    with pytest.raises(InfrastructureError):
        rounds(project, format="ms-swift", train="false")
    before_resuming = reject_one()
    rounds(project, format="ms-swift")
    assert before_resuming not in trained_on(0)
    a_round_later = reject_one()
    rounds(project, format="ms-swift", rounds=2)
    assert a_round_later not in trained_on(1)


@pytest.mark.usefixtures("trainee")
def test_a_later_round_does_not_bring_back_what_an_earlier_one_rejected(project):
    def conversations(number):
        rows = till.rows(project.folder / f"loop/round-{number}/data/fresh/train.jsonl")
        return {json.dumps([m["content"] for m in row["messages"]]): row["meta"] for row in rows}

    rounds(project, format="ms-swift", rounds=2, tasks=40)
    first = conversations(1)
    twin = min(first.keys() & conversations(2).keys())
    name, turn = first[twin]["id"].rsplit(":", 1)
    Ledger(project.folder / "loop/round-1/fresh").add(Decision(name, int(turn), "reject"))
    rounds(project, format="ms-swift", rounds=3, tasks=40)
    assert twin not in conversations(2)


@pytest.mark.usefixtures("trainee")
def test_a_training_reads_each_runs_rejections_once(project, monkeypatch):
    rounds(project)
    read = []
    monkeypatch.setattr(
        "agentsynth.export.exclusions.rejected_copies", lambda run, _: read.append(run.folder) or {}
    )
    rounds(project, rounds=2)
    assert len(read) == len(set(read)) > 1


@pytest.mark.usefixtures("trainee")
def test_a_users_own_agent_plays_every_step(project):
    def build(tools, system, model):
        return create_agent(ChatOpenAI(**model), tools, system_prompt=f"OWN AGENT. {system}")

    with pytest.raises(BadInput, match="--agent"):
        rounds(project, agent=build, format="trl-dpo")
    assert not project.stub.requests
    assert [each.evaluation.pass_rate for each in rounds(project, agent=build)] == [0.5, 1]
    assert all("OWN AGENT" in each["messages"][0]["content"] for each in project.stub.requests)
    with pytest.raises(BadInput, match="the agent"):
        rounds(project)


def slots_in(text):
    return set(re.findall(r"paid (\S+)\. What is the status of order (\d+)", text, re.I))


def test_nothing_is_trained_without_data(project):
    project.write(till.STATUS_TASK, cases=[{"task": "job", "seed": 1}])  # which the suite takes
    with pytest.raises(CheckFailed, match="nothing to train on"):
        rounds(project, tasks=1, per_mode=1)
    assert not (project.folder / "loop/trainings").exists()


def test_training_may_move_the_model_to_another_server(stub, tmp_path):
    fields = {"model": "m", "base_url": f"{stub.url}/other"}
    command = f"echo '{json.dumps(fields, indent=1)}' > $AGENTSYNTH_NEXT_MODEL"
    assert run_training(command, stub.endpoint(), 1, tmp_path, [[]]) == fields


@pytest.mark.parametrize(
    ("command", "error", "message"),
    [
        ("echo out of memory >&2; exit 4", InfrastructureError, "(?s)with 4.*out of memory"),
        ("true", BadInput, "0 lines"),
        ("seq 2 > $AGENTSYNTH_NEXT_MODEL", BadInput, "2 lines"),
        ("""echo '{"modle": "m"}' > $AGENTSYNTH_NEXT_MODEL""", BadInput, "modle"),
    ],
)
def test_a_training_that_names_no_model_stops_the_rounds(stub, tmp_path, command, error, message):
    (tmp_path / "next-model.txt").write_text("from an earlier attempt")
    with pytest.raises(error, match=message):
        run_training(command, stub.endpoint(), 1, tmp_path, [[]])
