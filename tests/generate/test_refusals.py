"""What a model proposes and must not get through."""

import pytest

from agentsynth.generate.placeholders import as_template
from agentsynth.generate.prose import vet
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.similarity import rouge_l
from agentsynth.text.slots import Locale
from agentsynth.text.templates import render_prose, render_value
from tests import till
from tests.generate.desk import FINE, RETURN, Model


def extension(request="Add {days} days to {loan}.", tell=(), **args):
    call = {"tool": "extend_loan", "args": {"loan_id": "{loan}", "days": "{days}"} | args}
    return {"request": request, "calls": [call], "tell": list(tell)}


def test_each_refusal_goes_back_with_its_reason_until_the_repairs_are_spent(grow, stub):
    bad = [
        ("Here you are!", "unreadable"),
        (extension(loan_id="\ud800"), "unreadable"),
        (RETURN | {"calls": [{"tool": "burn_book", "args": {}}]}, "bad_call"),
        (extension("Add days to {loan}.", days=5), "invented_value"),
        (extension("Add {days} days to the loan.", loan_id="L120"), "invented_value"),
        (extension("Add some days to {loan}."), "missing_value"),
        (extension("Add {days} days to {loan} for {amount}."), "unused_value"),
        (extension(loan_id="{get_loan.__class__}"), "unknown_value"),
        (extension(tell=["{get_loan.days_left}"]), "unknown_value"),  # outdated by the write
        (extension("Add {days} days.", loan_id="nothing"), "call_failed"),
        (FINE | {"tell": []}, "pointless"),
        (extension("Extend loan {loan} by {days} days!"), "too_close"),
    ]

    made = grow(Model(*(plan for plan, _ in bad), RETURN), repairs=len(bad) - 1)

    (outcome,) = made.outcomes
    assert [each.reason for each in outcome.attempts] == [reason for _, reason in bad]
    for attempt, following in zip(outcome.attempts, stub.requests[1:], strict=False):
        assert attempt.evidence in following["messages"][-1]["content"]
    assert made.dropped == {"too_close": 1}
    assert not made.scenario


def test_an_answer_that_is_only_repeated_is_not_shown_again(grow, stub):
    grow(Model("Here you are!"), repairs=2)

    assert ["Here you are!" in str(each) for each in stub.requests] == [False, True, False]
    assert "Refused" in stub.requests[2]["messages"][-1]["content"]


def test_poor_speech_is_repaired_without_a_new_plan_and_counted_apart(grow):
    right = {"confirm": "Shall I add {days} days?", "reply": "I've added {days} days."}
    speech = [
        right | {"confirm": "Shall I extend it?"},
        right | {"confirm": "I have added {days} days."},
        right | {"reply": "Done, it is due on March 3."},
        right,
    ]

    made = grow(Model(extension(), "no second plan", speech=speech), repairs=3)

    reasons = [each.reason for each in made.outcomes[0].attempts]
    assert reasons == ["missing_value", "unclear_speech", "invented_value", ""]
    assert (made.counts["accepted_without_repair"], made.counts["accepted"]) == (0, 1)


def test_what_check_finds_goes_back_too(grow):
    speech = [{"reply": "It is {get_loan.fine}, and the loan has been cancelled."}]

    (outcome,) = grow(Model(FINE, speech=speech)).outcomes

    assert outcome.reason == "check"
    assert "would not be a sample (unbacked_claim)" in outcome.evidence


def test_a_tool_that_a_task_must_never_call_keeps_to_the_draws_of_its_own_seeds(grow, tmp_path):
    declines = till.STATUS_TASK | {"rules": [{"never": "add_note"}]}
    note = {"tool": "add_note", "args": {"text": "{order}"}}
    scenario = till.write(tmp_path / "till", tasks={"job": till.REFUND_TASK, "no": declines})

    made = grow(Model({"request": "Note {order}.", "calls": [note], "tell": []}), scenario)

    assert (made.outcomes[0].parents, made.outcomes[0].reason) == (("job",), "bad_call")


def test_a_write_may_store_only_what_the_request_says(grow, tmp_path):
    note = {"tool": "add_note", "args": {"text": "call back"}}
    plan = {"request": "Leave a note.", "calls": [note], "tell": []}

    made = grow(Model(plan), till.write(tmp_path / "till"))

    assert (
        made.outcomes[0].evidence
        == 'add_note stores "call back", so the request must say just that.'
    )


@pytest.mark.parametrize("says_yes", [False, True])
def test_a_request_that_asks_for_something_else_loses_the_vote(grow, says_yes):
    other_tool = RETURN | {"request": "Which book is it that I have under {loan}?"}
    other_field = FINE | {"tell": ["{get_loan.title}"]}
    swapped = extension("Pay {days} on {loan}, and add {amount} days.")
    swapped["calls"].append(
        {"tool": "pay_fine", "args": {"loan_id": "{loan}", "amount": "{amount}"}}
    )

    made = grow(Model(other_tool, other_field, swapped, says_yes=says_yes), proposals=3)

    assert made.dropped == {"votes_disagree": 3}
    assert made.counts["passed_check"] == 3


def test_a_judge_that_says_yes_to_spoilt_copies_vouches_for_no_extra_word(grow):
    extra_wish = RETURN | {"request": "Take back the book of {loan} and order the sequel."}
    done = {"reply": "Done."}
    speech = [done, {"reply": "Done, and it was in good shape."}, done]

    made = grow(Model(extra_wish, RETURN, speech=speech, says_yes=True), proposals=3)

    assert [each.reason for each in made.outcomes] == ["unconfirmed", "unconfirmed", ""]
    assert "`order, sequel`" in made.outcomes[0].evidence
    assert "`good, shape`" in made.outcomes[1].evidence
    assert (made.judge_fooled, made.judge_tested) == (3, 3)


def test_a_question_about_a_change_is_not_taken_for_a_wish_to_make_it(grow):
    made = grow(Model(RETURN | {"request": "How do I take back {loan}?"}, says_yes=True))

    assert made.outcomes[0].evidence.endswith("cannot vouch for `how`.")


def test_a_judge_that_says_yes_lets_no_value_through_in_anothers_place(grow):
    both = FINE | {
        "request": "Tell me the title and the fine for {loan}.",
        "tell": ["{get_loan.title}", "{get_loan.fine}"],
    }
    speech = [
        {"reply": "The fine is {get_loan.title} and the title is {get_loan.fine}."},
        {"reply": "The title is {get_loan.title} and the fine is {get_loan.fine}."},
    ]

    made = grow(Model(both, speech=speech, says_yes=True), proposals=2)

    assert [each.reason for each in made.outcomes] == ["unconfirmed", ""]


def test_a_judge_that_rejects_spoilt_copies_is_heard_on_the_real_one(grow):
    made = grow(Model(RETURN, speech=[{"reply": "Done. You have premium status."}]))

    assert made.outcomes[0].evidence == "The review says: It shows."


@pytest.mark.parametrize(
    "text",
    ["{{ 7 * 7 }}", "{% for x in 'ab' %}", "{# gone #}", "{{ loan.__class__ }}", "awk '{ $1 }'{"],
)
def test_model_text_renders_as_itself(text):
    template, english = as_template(text + "{loan}}", {"loan": "loan"}), Locale("en")

    assert render_value(template, {"loan": "L1"}, english) == f"{text}L1}}"
    assert render_prose(template, {"loan": "L1"}, {}, {}, english) == f"{text}L1}}"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Extend {loan} by two weeks.", "invented_value"),
        ("Extend {loan} for another week.", "invented_value"),
        ("I need {loan} until Friday.", "invented_value"),
        ("Extend {loan} and L204.", "invented_value"),
        ("Write to a@example.com about {loan}.", "invented_value"),
        ("Extend {loan} for my friend Zed.", "invented_value"),
        ("把{loan}延长三天", "invented_value"),
        ("Extend {{ loan }}.", "not_prose"),
        ("Call extend_loan on {loan}.", "not_prose"),
        ("Extend {loan}\x1b[2J", "not_prose"),
        ("Extend {loan} by {days}.", "missing_value"),
        ("Extend {book}.", "unknown_value"),
        ("请延长{loan}", "wrong_language"),
    ],
)
def test_values_never_come_from_the_model(text, reason):
    with pytest.raises(Refusal) as refused:
        vet("request", text, ["loan", "days"], "en", "")

    assert refused.value.reason == reason


def test_rouge_l_is_the_f_measure_of_the_longest_common_subsequence():
    assert rouge_l("police killed the gunman", "police kill the gunman") == 0.75
    assert rouge_l("police killed the gunman", "the gunman kill police") == 0.5
    assert rouge_l("Extend {loan} today", "extend L120 today!") == 1
    assert rouge_l("延长借期", "延长一下") == 0.5
    assert rouge_l("", "") == 0
