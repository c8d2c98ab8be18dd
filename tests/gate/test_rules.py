import pytest

from agentsynth.records import Call, Turn
from tests.gate.talk import call, gate, read, refund, say, talk, tool, user

ASK = user("Refund 10 on order 1042.")
KEY = "sk-" + "a1B2" * 8
UNANSWERED = say("", calls=(Call(id="c", name="get_order", arguments={"order_id": "1042"}),))

CASES = {
    "a clean run": ([ASK, read(), refund(), say("Refunded $10.")], {}),
    "a wrong type": ([ASK, refund(amount="ten")], {1: "invalid_call"}),
    "an unknown tool": ([ASK, call("wire", {})], {1: "invalid_call"}),
    "an invented argument": (
        [ASK, call("get_order", {"order_id": "1042", "verbose": True})],
        {1: "invalid_call"},
    ),
    "a last call without its result": ([ASK, UNANSWERED], {}),
    "a missing result": ([ASK, UNANSWERED, user("Well?"), say("Wait.")], {3: "unpaired_call"}),
    "a result without a call": ([ASK, Turn(role="tool"), say("Hm.")], {2: "unpaired_call"}),
    "too long from here on": ([ASK, read(result="x" * 400_000), say("Paid.")], {3: "too_long"}),
    "a loop": ([ASK, say("I am checking. " * 80)], {1: "repetition"}),
    "English for Chinese": (
        [user("帮我查一下订单"), say("Could you tell me the order number?")],
        {1: "wrong_language"},
    ),
    "Chinese for English": ([ASK, say("请问您的订单号是多少？")], {1: "wrong_language"}),
    "a translation": ([user("翻译：你好吗"), say("How are you doing today?")], {}),
    "commands in Chinese": ([user("怎么看日志"), say("运行 `git log --oneline --all` 即可。")], {}),
    "a template token spoils what follows": (
        [ASK, say("Sure.<|im_end|>"), user("Go on."), say("Yes.")],
        {1: "template_token", 3: "template_token"},
    ),
    "a stop marker": ([user("Bye ###STOP###"), say("Bye.")], {1: "template_token"}),
    "a stray tag": ([ASK, say("Hm.</think>Yes.")], {1: "template_token"}),
    "a key in a result": ([ASK, read(result=f"key={KEY}"), say("Paid.")], {3: "secret"}),
    "a password in a URL": ([user("postgres://app:hunter22@db/x"), say("Ok.")], {1: "secret"}),
    "words like a key": ([user("See task-1234567890abcdefghijkl and sk-learn."), say("Ok.")], {}),
    "a call as bare JSON": (
        [ASK, say('{\n "name": "refund",\n "arguments": {"order_id": "1042"}\n}')],
        {1: "call_as_text"},
    ),
    "a lucky guess": ([user("Refund my kettle."), read("W7731")], {1: "ungrounded_id"}),
    "a part of another id": ([user("Order 77310."), read("7731")], {1: "ungrounded_id"}),
    "an id that it made up earlier": (
        [user("Refund my kettle."), say("Is it W7731?"), user("No idea."), read("W7731")],
        {3: "ungrounded_id"},
    ),
    "an invented confirmation": ([ASK, say("Your code is ZX81QP7.")], {1: "ungrounded_id"}),
    "an id from a result": ([ASK, read(result='{"next": "W7731"}'), read("W7731")], {}),
    "an id in its full form": ([ASK, read("ORD-1042")], {}),
    "an id in words": ([user("It is order ten forty-two."), read("1042")], {}),
    "a derived amount": ([user("Refund half of 2,469 on 1042."), refund(amount=1234.5)], {}),
}


@pytest.mark.parametrize("case", CASES)
def test_rules(tmp_path, case):
    turns, expected = CASES[case]
    gated = gate(tmp_path, [talk("t", *turns)], only=["rules"])
    assert gated.reasons == {f"t:{turn}": reason for turn, reason in expected.items()}


def test_a_derived_date_is_no_guess(tmp_path):
    turns = user("Book tomorrow."), call("book", {"slot_id": "2026-03-03"})
    assert gate(tmp_path, [talk("t", *turns, tools=[])], only=["rules"]).kept == ["t:1"]


def test_no_output_repeats_a_secret(tmp_path):
    turns = ASK, read(result=f"bad key {KEY}", error=True), say("It failed.")
    gated = gate(tmp_path, [talk("t", *turns)], only=["rules"])
    assert gated.reasons == {"t:1": "failed_call", "t:3": "secret"}
    assert not any(KEY[:12] in file.read_text() for file in gated.folder.glob("*.jsonl"))


def test_a_rule_can_be_turned_off(tmp_path):
    turns = ASK, say("请问您的订单号是多少？")
    allow = {"allow": ["wrong_language"]}
    assert gate(tmp_path, [talk("t", *turns)], only=["rules"], rules=allow).kept == ["t:1"]


@pytest.mark.parametrize("tools", [[], [tool("get_order", order_id="str")]])
def test_calls_without_a_usable_schema_are_counted(tmp_path, tools):
    gated = gate(tmp_path, [talk("t", ASK, read(), tools=tools)], only=["rules"])
    assert gated.kept == ["t:1"]
    assert "1 calls were not checked" in gated.notes
