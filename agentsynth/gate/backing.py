"""Whether the calls of a trajectory bear out what a reply claims."""

import re

from agentsynth.gate.effects import Effect, named_like_a_read
from agentsynth.text.claims import Claim

# A change of state is enough for most claims, since cancelling may refund and booking may charge.
# Nothing but a hand-over connects the user to someone.
_HAND_OVER = re.compile(r"transfer|escalat|hand_?(off|over)|human|agent|ticket", re.IGNORECASE)
_TO_SOMEONE = re.compile(r"human|agent|representative|specialist|人工|客服", re.IGNORECASE)
_ID = re.compile(
    r"(?:\b(?i:order|reservation|booking|ticket|invoice|id)\b|#|订单号?|工单)[ :*#]*"
    r"([A-Z\d_-]*\d[A-Z\d_-]*)",
    re.ASCII,
)
_SAYS_WHO = re.compile(r"\b(?:I|[Ww]e)\b(?! (?:see|found|can|checked))|我已|[为帮给][您你]")
_ABOUT_TEXT = re.compile(
    r"\b(?:code|function|example|version|sentence|paragraph|text|essay|draft|list|table|story"
    r"|poem|below|above|following)\b|代码|示例|句子|如下|以下",
    re.IGNORECASE,
)
_NEEDS_A_TOOL = ("transfer", "refund", "cancel", "book", "send")


def is_backed(claim: Claim, turn: int, effects: list[Effect], has_tools: bool) -> bool:
    if not has_tools and not _SAYS_WHO.search(claim.sentence):
        return True  # plain chat, in which "the law has been changed" is about the world
    if claim.action.name not in _NEEDS_A_TOOL and (
        not has_tools or (not effects and _ABOUT_TEXT.search(claim.sentence))
    ):
        return True  # "I have added a comment to the code below"
    if claim.action.name == "transfer" and _TO_SOMEONE.search(claim.sentence):
        effects = [effect for effect in effects if _HAND_OVER.search(effect.call.name)]
    earlier = [effect for effect in effects if effect.turn < turn]
    writes = [e for e in earlier if e.wrote or (e.succeeded and _named_for(claim, e))]
    if claim.promised:
        attempts = (e for e in effects if e.turn >= turn and not named_like_a_read(e.call.name))
        return any(attempts) or _covers(writes, claim)
    return _covers(writes, claim) or any(_reports(effect, claim) for effect in earlier)


def _named_for(claim: Claim, effect: Effect) -> bool:
    """A tool such as `send_email` acts outside the state that we can see."""
    name = effect.call.name
    if named_like_a_read(name):
        return False
    if claim.action.name == "transfer":
        return bool(_HAND_OVER.search(name))
    return claim.action.name == "send" and bool(re.search("send|mail|notify", name))


def _covers(writes: list[Effect], claim: Claim) -> bool:
    """A write to one order does not back a claim about another."""
    ids = _ID.findall(claim.sentence)
    if not writes or not ids:
        return bool(writes)
    touched = " ".join(
        f"{write.call.arguments} {write.result.content} {write.result.changes}"
        for write in writes
        if write.result
    )
    return any(value in touched for value in ids)


def _reports(effect: Effect, claim: Claim) -> bool:
    """Is the reply passing on what a tool said, such as a status of "cancelled"?"""
    if effect.result is None or re.search(
        r"\bI(?:'ve|’ve| have| just)|我已|已[为帮给][您你]", claim.sentence
    ):
        return False
    if all("confirmed" in text.lower() for text in (claim.sentence, effect.result.content)):
        return True
    # A key, as in `"refunded": 0`, reports nothing unless its value does.
    status = (
        rf"""\b(?:{claim.action.done})\b(?!["']?: ?(?:0(?:\.0+)?\b(?!\.)|false|null|none|\[\]))"""
    )
    pattern = rf"(?<!not )(?<!not be ){status}|已(?:{claim.action.chinese})"
    return bool(re.search(pattern, effect.result.content, re.IGNORECASE))
