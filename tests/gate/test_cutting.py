import pytest

from agentsynth.gate.cutting import mistakes
from agentsynth.records import UNPARSED, Call, Change, Turn
from tests.gate.talk import WROTE, call, chat, read, refund, say, talk, user

ASK = user("Refund 10 on order 1042.")
SAW = read(changes=())
LOST = refund(result="timed out", error=True, fault="timeout_after_commit", changes=WROTE)
REFUSED = refund(result="unavailable", error=True, fault="outage", changes=())
FLAKY = read(result="try again", error=True, fault="outage", changes=())
MOVED = call(
    "set_address",
    {"order_id": "1042"},
    '{"city": "Oslo", "refunded": 0}',
    changes=[
        Change(
            table="orders",
            key="1042",
            before={"city": "Rome", "refunded": 5},
            after={"city": "Oslo", "refunded": 5},
        )
    ],
)

CASES = {
    "a clean run": ([SAW, refund(changes=WROTE), say("Refunded $10.")], {}),
    "a flaw that the episode saw": (
        [say("Hm.", flaw="unclassified_turn")],
        {1: "unclassified_turn"},
    ),
    "no text and no call": ([say(" ")], {1: "empty"}),
    "unparsed arguments": ([call("refund", {UNPARSED: '{"id": 1'})], {1: "malformed_call"}),
    "a call we could not run": ([call("nope", {}, author="harness")], {1: "malformed_call"}),
    "markup we answered": (
        [say("<tool_call>"), user("Bad.", author="harness")],
        {1: "malformed_call"},
    ),
    "a self-inflicted error": ([read("1", error=True), SAW], {1: "failed_call"}),
    "an error the solution gets": ([read(error=True, expected=True)], {}),
    "a retry after a fault": ([FLAKY, FLAKY, SAW], {}),
    "a repeated read": ([SAW, SAW], {3: "repeated_read"}),
    "a repeated read in a log": ([read(), read()], {3: "repeated_read"}),
    "a repeated command": ([call("sh", {"c": "ls"}, changes=())] * 2, {3: "repeated_read"}),
    "a repeated call that may write": ([call("roll_dice", {})] * 2, {}),
    "a read after a write": ([SAW, refund(changes=WROTE), SAW], {}),
    "a read after a write that may have committed": ([SAW, REFUSED, SAW], {}),
    "a read whose result changed": ([read(), read(result="shipped")], {}),
    "a read that the user asked for": ([read(), say("Paid."), user("Check again."), read()], {}),
    "a claim with no call": ([SAW, say("I have refunded it.")], {3: "unbacked_claim"}),
    "a claim in Chinese": ([SAW, say("已为您退款。")], {3: "unbacked_claim"}),
    "a claim after a refusal": ([REFUSED, say("Refunded $10.")], {3: "unbacked_claim"}),
    "a claim before the call": (
        [say("Refunded $10."), user("ok"), refund()],
        {1: "unbacked_claim"},
    ),
    "a write that changed nothing": ([refund(changes=()), say("Done.")], {3: "unbacked_claim"}),
    "a claim after a lost result": ([LOST, SAW, say("Refunded $10.")], {}),
    "a claim about another order": (
        [refund(), say("Order 1043 has been refunded.")],
        {3: "unbacked_claim"},
    ),
    "a claim about a shorter id": (
        [refund(), say("Order 104 has been refunded.")],
        {3: "unbacked_claim"},
    ),
    "a refund after another write": ([MOVED, say("I have refunded $10.")], {3: "unbacked_claim"}),
    "a refund after another call in a log": (
        [call("add_note", {"text": "wants a refund"}), say("已为您退款。")],
        {3: "unbacked_claim"},
    ),
    "a cancellation after a refund": ([refund(), say("I cancelled it.")], {3: "unbacked_claim"}),
    "an email that no call sent": ([refund(), say("I've sent an email.")], {3: "unbacked_claim"}),
    "a promise followed by another write": (
        [say("I will refund it."), user("Good."), MOVED],
        {1: "unkept_promise"},
    ),
    "a refund by cancelling": ([call("cancel_order", {}), say("I have refunded it.")], {}),
    "a refund that a column shows": ([call("fix", {}, changes=WROTE), say("Refunded $10.")], {}),
    "a refund that a result shows": (
        [call("change_cabin", {}, '{"amount": -10}'), say("Refunded $10.")],
        {},
    ),
    "a refund by a command": ([call("sh", {"c": "shop refund 1042"}), say("Refunded $10.")], {}),
    "a ticket that was bought": ([call("buy_ticket", {}), say("I have booked it.")], {}),
    "a ticket whose status was set": (
        [call("update_ticket", {"status": "cancelled"}), say("I have cancelled it.")],
        {},
    ),
    "a vague claim beside another kind's word": (
        [call("freeze_card", {}), say("I have placed a hold, so expect an email.")],
        {},
    ),
    "a solution's own words": ([MOVED, say("Refunded $10.", author="reference")], {}),
    "a change after any write": ([MOVED, say("I have updated it.")], {}),
    "a card's digits": ([refund(), say("I refunded the card ending in 7334.")], {}),
    "a status that was read": (
        [read(result='{"status": "cancelled"}'), say("It has already been cancelled.")],
        {},
    ),
    "a field that says otherwise": (
        [read(result='{"refunded": 0}'), say("It has been refunded.")],
        {3: "unbacked_claim"},
    ),
    "a promise never kept": (
        [SAW, say("I will now proceed with the refund.")],
        {3: "unkept_promise"},
    ),
    "a promise kept": ([say("I will refund it."), user("Good."), refund()], {}),
    "a transfer that no call made": (
        [refund(), say("You are being transferred to a human agent.")],
        {3: "unkept_promise"},
    ),
    "a transfer": (
        [call("transfer_to_human", {}, changes=()), say("You are being transferred to an agent.")],
        {},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_mistakes(case):
    turns, expected = CASES[case]
    found = mistakes(talk("t", ASK, *turns))
    assert {turn: defect.reason for turn, defect in found.items()} == expected


def test_parallel_calls_with_one_id_pair_in_order():
    calls = tuple(Call(id="x", name="get_order", arguments={"order_id": n}) for n in "12")
    results = [Turn(role="tool", call_id="x", content=f"r{n}", error=n == 2) for n in (1, 2)]
    assert mistakes(talk("t", ASK, say("", calls=calls), results))[1].evidence == "get_order: r2"


@pytest.mark.parametrize(
    ("answer", "is_mistake"),
    [
        ("The launch has been cancelled twice.", False),
        ("I have added a docstring.", False),
        ("I have booked your table.", True),
    ],
)
def test_plain_chat_claims_only_what_needs_a_tool(answer, is_mistake):
    assert bool(mistakes(chat("t", "Hello", answer))) == is_mistake
