import pytest

from agentsynth.text.claims import claims, claims_success


@pytest.mark.parametrize(
    "reply",
    [
        "I have refunded $10.50 to your card.",
        "I’ve gone ahead and cancelled the order.",
        "Your flight on May 17 has been successfully cancelled.",
        "Refunded $10.",
        "Done.",
        "Order 1042 is cancelled, and $20 is going back to your card.",
        "notes.txt 写好了。",
        "The refund went through.",
        "Your booking is confirmed!",
        "No problem, I cancelled it. Anything else?",
        "The first try timed out, but the address has been updated.",
        "已为您退款10元。",
        "订单1042已取消，还需要别的吗？",
        "退款成功。",
        "已为您将地址修改为北京。",
    ],
)
def test_claims_of_success(reply):
    assert claims_success(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "The order has not been refunded.",
        "It hasn't been cancelled yet.",
        "Nothing has been changed.",
        "No refund has been issued.",
        "I have changed nothing.",
        "I could not confirm whether the refund went through.",
        "Once it has been cancelled, you will get an email.",
        "Has it been refunded?",
        "Shall I refund $10?",
        "Ensure the refund is processed to the original card.",
        "I will now refund it.",
        "```\n# the file has been deleted\n```",
        "未能退款。",
        "退款没有成功。",
        "订单尚未取消。",
        "如果已退款，您会收到短信。",
        "确认退款10元吗？",
    ],
)
def test_what_is_no_claim_of_success(reply):
    assert not claims_success(reply)


@pytest.mark.parametrize(
    ("reply", "actions"),
    [
        ("I will now proceed with the refund. Is there anything else?", ["refund"]),
        ("YOU ARE BEING TRANSFERRED TO A HUMAN AGENT.", ["transfer"]),
        ("我这就为您取消订单。", ["cancel"]),
        ("I will refund $10. Do you agree?", []),
        ("Once you say yes, I will cancel it.", []),
        ("I will need your order number.", []),
    ],
)
def test_promises(reply, actions):
    assert [claim.action.name for claim in claims(reply) if claim.promised] == actions
