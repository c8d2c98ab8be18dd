import pytest

from agentsynth.text.numbers import numbers, spell_chinese, spell_english
from agentsynth.text.questions import question_in
from agentsynth.text.values import states

STATED = {
    10: ["10", "$10.00", "ten dollars", "**10**", "是10件", "十个", "１０元", "It's 10."],
    100: ["订单4107：100美元", "单价25，100件起订"],
    45: ["In March 45 trips began there."],
    1250: ["In March 1,250 trips began there."],
    1250.5: ["$1,250.50", "1250.5美元"],
    3500: ["三千五", "3.5k", "3,500", "three thousand five hundred", "thirty-five hundred"],
    -4: ["-4", "-$4"],
    "1042": ["order #1042", "订单1042。", "(1042)"],
    "#W2378": ["order W2378", "#w2378"],
    "2026-03-02": ["March 2", "Mar. 2nd, 2026", "2 March", "3/2/2026", "3月2日", "三月二号"],
    "15:00": ["3 pm", "3:00 PM", "15:00", "下午3点", "下午三点", "3-4pm"],
    "09:30": ["9:30", "9:30 a.m.", "上午九点半"],
    "2026-03-02 15:00": ["on March 2 at 3pm", "2026-03-02T15:00"],
    "gift_card": ["your Gift Card", "gift cards"],
    "a@example.com": ["It's A@example.com."],
}
UNSTATED = {
    10: ["order 4107 is done", "100", "10.5", "1.10", "-10", "A10", "W-10", "二十", "十五"],
    "10": ["ten thousand", "2026-10-01", "10:30", "March 10", "10月3日", "often"],
    1: ["which one?", "1. First", "请稍等一下", "11"],
    "$10": ["十分抱歉，查不到。"],
    30: ["9：30"],
    20: ["twenty-one"],
    15: ["1.5"],
    "2026-03-02": ["March 20", "March 2, 2025", "13月2日", "3月12日"],
    "15:00": ["3 am", "3:30 pm", "13 pm", "上午3点", "下午3点半"],
    "09:30": ["9:30 pm", "19:30"],
    "cat": ["category", "concat"],
    "a@example.com": ["ba@example.com", "x.a@example.com", "a@example.com.cn"],
}


def cases(table):
    return [(value, text) for value, texts in table.items() for text in texts]


@pytest.mark.parametrize(("value", "text"), cases(STATED))
def test_any_usual_spelling_counts(value, text):
    assert states(text, value)


@pytest.mark.parametrize(("value", "text"), cases(UNSTATED))
def test_only_whole_values_count(value, text):
    assert not states(text, value)


@pytest.mark.parametrize("spell", [spell_english, spell_chinese])
def test_spelled_numbers_read_back(spell):
    for number in [*range(2, 1200), 2005, 3050, 10_010, 20_500, 123_456, 2_000_001]:
        assert list(numbers(spell(number))) == [number]


@pytest.mark.parametrize(
    ("message", "wants"),
    [
        ("Done. Is there anything else I can help with?", None),
        ("Refunded. Let me know if you need more.", None),
        ("已退款。还有其他需要吗？", None),
        ("Shall I proceed? (yes/no)", "yes"),
        ("Please confirm that I should refund $5.", "yes"),
        ("Here is what I'll do: refund $5. Does that look right?", "yes"),
        ("退款5元，确认吗？", "yes"),
        ("Could you please provide your email address?", "information"),
        ("Can you confirm your email?", "information"),
        ("Which order would you like to cancel?", "information"),
        ("To continue, I'll need your email.", "information"),
        ("请问您的订单号是多少？", "information"),
        ("Do you like cats?", "unclear"),
    ],
)
def test_what_a_message_asks_for(message, wants):
    question = question_in(message)
    kinds = question and {"information": question.wants_information, "yes": question.wants_a_yes}
    assert (kinds and next((kind for kind in kinds if kinds[kind]), "unclear")) == wants
