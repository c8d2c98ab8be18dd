"""Suites from their first baseline to a verdict, against a scripted model."""

import pytest

from agentsynth.errors import BadInput, CheckFailed, InfrastructureError
from agentsynth.regress import Baseline, pin, wording
from tests import till
from tests.regress.conftest import TASK
from tests.stub_server import say


def verdicts(comparison):
    return {group.name: comparison.verdict(group) for group in comparison.groups}


def remarks(comparison):
    return "\n".join(wording.remarks(comparison))


def test_an_unchanged_model_passes_and_rewrites_the_same_file(project):
    first = project.regress(update=True, per_mode=3)
    assert {g.name: (len(g.tasks), g.rate) for g in first.groups} == {
        "all": (6, 1),
        "plain": (3, 1),
        "rate_limit": (3, 1),
    }
    written = project.baseline.read_bytes()
    again = project.regress(update=True)
    again.require_pass()
    assert project.baseline.read_bytes() == written
    assert set(verdicts(again).values()) == {"too small"} and "too small to tell" in remarks(again)


def test_a_suite_grows_without_losing_its_tasks(project):
    small = project.regress(update=True, per_mode=1, model=None)
    large = project.regress(update=True, per_mode=3, model=None)
    assert [len(group.tasks) for group in large.groups] == [6, 3, 3]
    assert {t.entry.id for t in large.tasks if t.entry.graded} == {t.entry.id for t in small.tasks}


def test_a_drop_is_laid_to_its_mode_until_it_is_accepted(project):
    project.regress(update=True, per_mode=7)
    written = project.baseline.read_bytes()
    project.stub.answer = project.impatient
    result = project.regress()
    assert verdicts(result) == {"all": "regressed", "plain": "too small", "rate_limit": "regressed"}
    with pytest.raises(CheckFailed, match="rate_limit fell from 100% to 0%: 7 tasks got worse"):
        result.require_pass()
    assert project.baseline.read_bytes() == written
    project.regress(update=True).require_pass()
    assert sum(entry.passed for entry in Baseline.load(project.baseline).cases) == 7


def test_failing_before_a_fault_fires_counts_under_its_mode(project):
    project.regress(update=True, per_mode=2, rollouts=4)
    project.stub.answer = lambda _: say("No.")
    result = project.regress()
    assert verdicts(result)["rate_limit"] == "regressed"
    assert result.groups[-1].shortest_failure.idle_modes == ("rate_limit",)


def test_floors_are_kept_in_the_baseline_and_need_no_significance(project):
    project.regress(update=True, per_mode=1, floors={"*": 0.5}).require_pass()
    project.stub.answer = project.impatient
    with pytest.raises(CheckFailed, match=r"^rate_limit is at 0.0%, under its floor of 50.0%.$"):
        project.regress().require_pass()
    project.regress(floors={"*": 0}).require_pass()
    with pytest.raises(BadInput, match="Did you mean `rate_limit`"):
        project.regress(floors={"rate_limits": 0.5})
    with pytest.raises(BadInput, match="Give a share"):
        project.regress(floors={"rate_limit": 90})
    headline = wording.headline(project.regress(update=True))
    assert headline.startswith("Baseline updated, but under the floor: rate_limit")


def test_a_new_model_and_system_text_are_measured_not_refused(project):
    project.regress(update=True, per_mode=1, model=None)
    project.write(system="Be brief.")
    result = project.regress()
    assert result.groups[0].p_value == 1
    assert "the model (was reference)" in remarks(result) and "system text" in remarks(result)


@pytest.mark.parametrize(
    ("change", "message", "kept"),
    [
        ({"task": TASK | {"say": "{{ amount }} paid. And {{ order }}?"}}, "and now says", 2),
        ({"task": TASK | {"rules": [{"never": "add_note"}]}}, "solution, rules", 2),
        ({"modes": []}, "no longer have rate_limit", 1),
    ],
)
def test_tasks_that_come_out_differently_are_a_mismatch(project, change, message, kept):
    project.regress(update=True, per_mode=1, model=None)
    project.write(**change)
    with pytest.raises(BadInput, match=message):
        project.regress()
    assert not project.stub.requests
    assert message in remarks(project.regress(update=True))
    assert [entry.graded for entry in Baseline.load(project.baseline).cases] == [1] * kept


def test_other_scenarios_never_replace_a_baseline(project):
    project.regress(update=True, per_mode=1, model=None)
    project.write(name="other")
    with pytest.raises(BadInput, match="none of the baseline's 2 tasks"):
        project.regress(update=True)


def test_a_mode_that_errors_gives_no_verdict_and_no_baseline(project):
    def down_after_a_fault(body):
        answer = project.impatient(body)
        return (503, "busy") if "No luck" in str(answer) else answer

    project.stub.answer = down_after_a_fault
    result = project.regress(update=True, per_mode=2)
    with pytest.raises(InfrastructureError, match=r"2 of 4 episodes errored.*busy"):
        result.require_pass()
    assert not project.baseline.exists()


def test_an_errored_episode_is_played_once_more(project):
    stub = project.stub
    stub.answer = lambda body: (503, "busy") if len(stub.requests) == 1 else project.careful(body)
    result = project.regress(update=True, per_mode=1, concurrency=1)
    assert (result.groups[0].errored, result.groups[0].rate) == (0, 1)


def test_held_out_cases_are_the_suite_and_new_ones_join_it(project):
    cases = [{"task": "job", "seed": n, "slots": {"amount": 20 + n}} for n in range(3)]
    held_out = [case | {"split": "held_out"} for case in cases]
    project.write(cases=[cases[0], held_out[1]])
    assert [task.entry.seed for task in project.regress(update=True).tasks] == ["1"]
    project.write(cases=[cases[0], *held_out[1:]])
    assert [(t.entry.seed, t.entry.graded) for t in project.regress().tasks] == [("1", 1), ("2", 0)]


def test_tasks_that_only_a_judge_can_grade_stay_out(project):
    essay = TASK | {"expect": {"judged": True}}
    cases = [{"task": name, "seed": 1} for name in ("job", "essay")]
    project.write(tasks={"job": TASK, "essay": essay}, cases=cases)
    result = project.regress(update=True)
    assert [task.entry.task for task in result.tasks] == ["job"]
    assert "only a judge can grade it" in remarks(result)


def test_a_pinned_task_is_reported_until_an_update_gives_it_an_outcome(project, run):
    folder = run(project.scenarios, tasks=2, seed=5).run
    first, second = till.trajectories(folder)
    pin(project.baseline, folder, first.id)
    with pytest.raises(BadInput, match="no outcomes"):
        project.regress()
    project.regress(update=True)
    pin(project.baseline, folder, second.id)
    assert f"{second.task}: passed 1 of 1" in remarks(project.regress())
    project.regress(update=True, floors={"pinned": 1})
    assert [entry.graded for entry in Baseline.load(project.baseline).cases] == [1, 1]
    project.stub.answer = lambda _: say("No.")
    assert [group.name for group in project.regress().failed] == ["pinned"]


def test_a_task_pinned_during_an_update_is_not_lost(project, run):
    folder = run(project.scenarios).run
    (trajectory,) = till.trajectories(folder)

    def pin_meanwhile(body):
        pin(project.baseline, folder, trajectory.id)
        return project.careful(body)

    project.stub.answer = pin_meanwhile
    project.regress(update=True, per_mode=1, concurrency=1)
    outcomes = sorted((each.pinned, each.graded) for each in Baseline.load(project.baseline).cases)
    assert outcomes == [(False, 1), (False, 1), (True, 0)]


def test_kept_episodes_resume_and_are_never_training_data(project, run, tmp_path):
    project.regress(update=True, per_mode=1, out=tmp_path / "kept")
    asked = len(project.stub.requests)
    resumed = project.regress(out=tmp_path / "kept")
    assert resumed.groups[0].rate == 1 and "2 episodes are an earlier run's" in remarks(resumed)
    assert len(project.stub.requests) == asked
    assert {each.split for each in till.trajectories(tmp_path / "kept")} == {"held_out"}
    with pytest.raises(BadInput, match="the model"):
        project.regress(out=tmp_path / "kept", model=None)
    with pytest.raises(BadInput, match="another kind of run"):
        project.regress(out=run(project.scenarios).run, model=None)
