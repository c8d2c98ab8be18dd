"""Each method, from a scripted model's answers to a folder that `check` and `simulate` take."""

import json
import shutil

import pytest

from agentsynth.check import check
from agentsynth.errors import BadInput
from agentsynth.gate import GateSettings, gate_logs
from agentsynth.mine import mine
from agentsynth.scenario import load_scenarios
from tests import till
from tests.generate.desk import DESK, FINE, RETURN, Model, describe


def dropped(made):
    return [(each.name, each.reason, each.evidence) for each in made.outcomes if each.reason]


def conversations(run, made):
    played = till.trajectories(run(made.out, tasks=100).run)
    assert len(played) == made.counts["cases"]
    assert {each.outcome for each in played} == {"passed"}
    return played


def calls(trajectory):
    return [call.name for turn in trajectory.turns for call in turn.calls]


def test_self_instruct_writes_a_folder_that_stands_alone(grow, run, tmp_path):
    source = shutil.copytree(DESK, tmp_path / "source")
    made = grow(Model(RETURN, FINE, FINE), source / "desk.yaml", proposals=3)
    shutil.rmtree(source)

    assert [(name, reason) for name, reason, _ in dropped(made)] == [
        ("self-instruct-3", "too_close")
    ]
    assert check(made.out, sandbox="local").passed
    played = conversations(run, made)
    returned = next(
        each for each in played if each.template == "self-instruct-1" and not each.modes
    )
    assert calls(returned) == ["get_loan", "return_book"]  # the read that a rule requires
    asked = next(each for each in played if each.template == "self-instruct-2" and not each.modes)
    assert float(asked.turns[-1].content[6:-1]) == json.loads(asked.turns[-2].content)["fine"]
    assert "missing_info" in made.outcomes[0].modes
    (scenario,) = load_scenarios(made.out)
    assert not scenario.authored
    lineage = scenario.spec.cases[0].lineage
    assert (lineage["method"], lineage["generator"]) == ("self-instruct", "stub")
    assert lineage["parents"] == ["extend"]


def test_evol_adds_a_constraint_a_step_and_a_second_task(grow, run):
    def longer(_):
        return RETURN | {
            "request": "Title of {loan}? Pay {amount}, add {days} days, take back the book.",
            "tell": ["{get_loan.title}"],
            "calls": [
                {"tool": "pay_fine", "args": {"loan_id": "{loan}", "amount": "{amount}"}},
                {"tool": "extend_loan", "args": {"loan_id": "{loan}", "days": "{days}"}},
                *RETURN["calls"],
            ],
        }

    made = grow(Model(describe, longer, describe), method="evol", proposals=3)

    assert dropped(made) == []
    assert [each.variant for each in made.outcomes] == ["constraint", "steps", "join"]
    plain = [each for each in conversations(run, made) if not each.modes]
    assert sorted(len(calls(each)) for each in plain if each.template == "evol-1") == [1, 2]
    assert [len(calls(each)) for each in plain if each.template == "evol-2"] == [4]
    assert len(set(made.outcomes[2].parents)) == 2


def test_backtranslation_of_a_walk_asks_for_what_was_executed(grow, stub):
    made = grow(Model(describe), method="backtranslate", proposals=2)

    assert dropped(made) == []
    assert "Did: " in stub.requests[0]["messages"][-1]["content"]


def test_backtranslation_of_a_document_quotes_it_as_text(grow, run, tmp_path):
    document = tmp_path / "cards.md"
    sentence = "A new card costs $3 {{ 7 * 7 }} {% if x %}."
    document.write_bytes(f"\ufeff# Cards\r\nReport a lost card at once.\r\n{sentence}\r\n".encode())
    wrong = {"question": "What does a new card cost?", "answer": "$4"}

    made = grow(
        Model(wrong, wrong | {"answer": "$3"}), method="backtranslate", document=document, repairs=1
    )

    assert made.outcomes[0].attempts[0].reason == "invented_value"
    (played,) = conversations(run, made)
    assert calls(played) == ["search_documents"]
    assert played.turns[-1].content == sentence


def test_paraphrase_follows_real_messages_that_are_not_evaluation_items(grow, run, stub, tmp_path):
    messages, evaluation = tmp_path / "messages.csv", tmp_path / "eval.txt"
    messages.write_text("id;text\n1;yo wheres my parcel at\n2;is the secret question in here\n")
    evaluation.write_text("Is the secret question in here?\n")
    model = Model({"request": "yo add {days} days on {loan}"})

    made = grow(model, method="paraphrase", messages=messages, against=[evaluation])

    shown = stub.requests[0]["messages"][-1]["content"]
    assert "wheres my parcel" in shown
    assert "secret" not in shown
    plain = next(each for each in conversations(run, made) if not each.modes)
    assert plain.turns[0].content.startswith("yo add ")
    assert calls(plain) == ["get_loan", "extend_loan"]
    with pytest.raises(BadInput, match="are evaluation items"):
        grow(model, method="paraphrase", messages=messages, against=[messages], out=tmp_path / "b")


def test_what_a_seed_reports_after_a_write_need_not_be_asked_for(grow):
    library = till.ROOT / "examples/library/library.yaml"
    reworded = grow(
        Model({"request": "yo add {days} days on {loan}"}), library, method="paraphrase"
    )
    harder = grow(Model(describe), library, method="evol", out=reworded.out + "2")

    assert dropped(reworded) == dropped(harder) == []
    assert harder.outcomes[0].variant == "constraint"  # on the very field that is then told


def test_a_document_is_answered_from_the_sentence_that_was_asked_about(grow, tmp_path):
    document, code = tmp_path / "rules.md", "# a comment\n\nrun this long line of code right now"
    document.write_text(
        f"---\nabout: words that are not for any reader\n---\n# Prices\n```\n{code}\n```\n"
        "Towels cost $5 to rent. A new card costs $5 too."
    )
    questions = ["What does it cost?", "What does a new card cost?"]
    model = Model(*({"question": each, "answer": "$5"} for each in questions))

    made = grow(model, method="backtranslate", document=document, repairs=1)

    assert made.outcomes[0].attempts[0].reason == "off_target"
    (scenario,) = load_scenarios(made.out)
    assert scenario.spec.tasks["backtranslate-1"].solution[-1].reply == {
        "en": ["A new card costs $5 too."]
    }
    passages = json.loads((scenario.path.parent / "documents/state/documents.json").read_text())
    assert passages == ["Prices: Towels cost $5 to rent. A new card costs $5 too."]


def test_a_toolkit_alone_gives_tasks_and_modes(grow, run):
    plan = json.loads(json.dumps(FINE).replace("{loan}", "{loan_id}"))

    made = grow(Model(plan), DESK / "desk.py", method="scenario")

    assert dropped(made) == []
    (scenario,) = load_scenarios(made.out)
    assert list(scenario.templates) == ["scenario-1"]
    assert "fill_shelves" not in scenario.schemas
    assert {"ellipsis", "transient_error"} <= set(scenario.modes) == set(made.outcomes[0].modes)
    conversations(run, made)


def test_a_mined_group_that_no_task_covers_gets_one(grow, stub, tmp_path):
    def log(request):
        call = {"id": "a", "function": {"name": "return_book", "arguments": '{"loan_id": "L1"}'}}
        messages = [
            {"role": "user", "content": request},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "a", "content": "Error: there is no loan L1"},
            {"role": "assistant", "content": "I have deleted the loan."},
        ]
        return json.dumps({"messages": messages, "reward": 0})

    logs, mined = tmp_path / "logs.jsonl", tmp_path / "mined"
    logs.write_text(log("dropping off the one I borrowed"))
    gate_logs([logs], out=mined, settings=GateSettings(skip=["semantic"]))
    mine(mined, out=tmp_path / "variants", scenarios=DESK, sandbox="local")
    model = Model(json.loads(json.dumps(RETURN).replace("{loan}", "{loan_id}")))

    made = grow(model, method="scenario", run=mined)

    assert dropped(made) == []
    assert "dropping off" in stub.requests[0]["messages"][-1]["content"]
    assert {"group", "parent", "logs"} <= load_scenarios(made.out)[0].spec.cases[0].lineage.keys()
    with pytest.raises(BadInput, match="both mined and named in --against"):
        grow(model, method="scenario", run=mined, against=[logs], out=tmp_path / "b")
