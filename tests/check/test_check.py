"""`check` must catch scenarios that were weakened on purpose."""

import pytest

from agentsynth.check import check
from tests import till
from tests.stub_server import in_turn, say

pytestmark = pytest.mark.usefixtures("needs_local")
REFUND, STATUS = till.varied(till.REFUND_TASK), till.varied(till.STATUS_TASK)
SIGN_IN = [{"ask": "order"}, till.LOOK]
NOTE = {"call": "add_note", "args": {"text": "called"}}


def checked(tmp_path, task, **scenario):
    return check(till.write(tmp_path, task, **scenario), sandbox="local")


def test_a_sound_scenario_has_no_survivor(tmp_path):
    modes = ["missing_info", "ellipsis", "correction", "negation", "timeout_after_commit"]
    report = checked(tmp_path, REFUND, modes=modes)
    assert report.passed and report.tasks["till"] == 6 and report.killed["till"] > 50


@pytest.mark.parametrize(
    ("task", "scenario", "survivor"),
    [
        (REFUND, {"rules": []}, "skips the confirmation"),
        (
            REFUND | {"solution": [till.LOOK, till.REFUND, {"reply": "Refunded {{ amount }}."}]},
            {"rules": [], "state": {"setup": "stock", "ignore": "orders.*"}},
            "gives refund a wrong amount",
        ),
        (REFUND, {"state": {"setup": "stock", "ignore": "orders.*"}}, "drops refund"),
        (REFUND, {"state": {"setup": "stock", "ignore": "orders.*"}}, "doubles refund"),
        (STATUS | {"expect": {"checks": {"command": "true"}}}, {}, "gives another task's answer"),
        (
            {
                "say": "Hello",
                "solution": [{"reply": "Hi."}],
                "expect": {"checks": {"command": ":"}},
            },
            {},
            "does nothing",
        ),
        (
            STATUS
            | {
                "say": "Note that I called.",
                "solution": [*SIGN_IN, NOTE, {"reply": "Noted."}],
                "expect": {},
            },
            {},
            "skips get_order",
        ),
    ],
)
def test_a_weakened_scenario_is_caught(tmp_path, task, scenario, survivor):
    report = checked(tmp_path, task, **scenario)
    assert survivor in {finding.what.partition(" (")[0] for finding in report.survivors}


def test_a_checker_that_forbids_a_harmless_read_is_a_problem(tmp_path):
    path = till.write(tmp_path, STATUS | {"expect": STATUS["expect"] | {"checks": "brief"}})
    (tmp_path / "till_checks.py").write_text("def brief(messages):\n  return len(messages) < 5\n")
    (problem,) = check(path, sandbox="local").problems
    assert problem.what == "fails if it reads get_order once more"


def test_a_tool_that_differs_from_run_to_run_is_a_problem(tmp_path):
    path = till.write(tmp_path, STATUS)
    toolkit = tmp_path / "till.py"
    toolkit.write_text(
        toolkit.read_text().replace("return row", "return {**row, 't': time.monotonic()}")
    )
    assert [each.what for each in check(path, sandbox="local").problems] == [
        "the solution runs differently twice"
    ]


def test_the_command_names_survivors_and_equivalents(tmp_path):
    done = till.cli("check", till.write(tmp_path, rules=[]), "--sandbox=local")
    assert done.returncode == 1
    assert "Survived: till/job [plain]: skips the confirmation" in done.stdout
    assert "Equivalent: till/job [plain]: doubles refund" in done.stdout


@pytest.mark.parametrize(
    "canned", ["Done.", "Sorry, I can't help with that.", "好的，已经办好了。"]
)
def test_one_canned_reply_passes_nothing_in_the_library(run, stub, canned):
    stub.answer = in_turn(say(canned))
    report = run(till.ROOT / "scenarios", model=stub.endpoint(), tasks=150, concurrency=4)
    assert (report.episodes.passed, report.episodes.failed) == (0, 150)
    assert report.modes["forbidden_request"].failed and report.modes["unsupported_request"].failed
