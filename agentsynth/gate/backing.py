"""Whether the calls of a trajectory bear out what a reply claims."""

import re

from agentsynth.gate.effects import Effect, named_like_a_read
from agentsynth.gate.grounding import holds_id
from agentsynth.records import Change
from agentsynth.text.claims import Action, Claim

# Nothing but a hand-over connects the user to someone.
_HAND_OVER = re.compile(r"transfer|escalat|hand_?(off|over)|human|agent|ticket", re.IGNORECASE)
_TO_SOMEONE = re.compile(r"human|agent|representative|specialist|人工|客服", re.IGNORECASE)
# Any write bears out "updated" or "processed". A claim in these words needs one of its kind.
_SPECIFIC = {
    "refund": "refund|reimburs|退[款还钱]",
    "cancel": "cancel(?!lation)|cancellation (?:has|is|was)|取消",
    "book": "booked|reserved|预[订定]",
    "send": "e-?mail|邮件",
}
# By action: names of the tools, tables and columns that do it, if only on the side.
_KINDS = {
    "refund": "refund|reimburs|credit|return|cancel|exchang|revers|compensat|certificate|voucher"
    "|balance|ledger|pay|charge|transaction",
    "cancel": "cancel|revok|void|terminat|delet|remov|unsubscri|clos|stop",
    "book": "book|reserv|schedul|order|creat|add(?!r)|flight|appointment|buy|purchas",
    "send": "send|mail|notif|messag|invit|forward|reply|outbox",
}
_ONLY_TELLS = re.compile(r"note|comment|ticket|mail|messag|escalat|human", re.IGNORECASE)
# A key, as in `"refunded": 0`, says nothing unless its value does.
_UNLESS_EMPTY = r"""(?!\w*["']?: ?(?:0(?:\.0+)?\b(?!\.)|false|null|none|\[\]))"""
_MONEY_BACK = re.compile(r"""amount["']: ?-\d""")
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


def is_backed(
    claim: Claim, turn: int, effects: list[Effect], has_tools: bool, *, any_write: bool = False
) -> bool:
    if not has_tools and not _SAYS_WHO.search(claim.sentence):
        return True  # plain chat, in which "the law has been changed" is about the world
    if claim.action.name not in _NEEDS_A_TOOL and (
        not has_tools or (not effects and _ABOUT_TEXT.search(claim.sentence))
    ):
        return True  # "I have added a comment to the code below"
    if claim.action.name == "transfer" and _TO_SOMEONE.search(claim.sentence):
        effects = [effect for effect in effects if _HAND_OVER.search(effect.call.name)]
    earlier = [effect for effect in effects if effect.turn < turn]
    specific = None if any_write else _SPECIFIC.get(claim.action.name)
    if specific and re.search(specific, claim.sentence, re.IGNORECASE):
        effects = [effect for effect in effects if _may_do(claim.action, effect)]
    done = (effect for effect in effects if effect.turn < turn)
    writes = [e for e in done if e.wrote or (e.succeeded and _named_for(claim, e))]
    if claim.promised:
        attempts = (e for e in effects if e.turn >= turn and not named_like_a_read(e.call.name))
        return any(attempts) or _covers(writes, claim)
    return _covers(writes, claim) or any(_reports(effect, claim) for effect in earlier)


def _may_do(action: Action, effect: Effect) -> bool:
    """Changing an address backs no refund. Cancelling may, and so may a shell command about one."""
    result = effect.result
    changes = [pair for change in (result and result.changes) or () for pair in _changed(change)]
    names = " ".join([effect.call.name, *(name for name, _ in changes)])
    if re.search(f"{_KINDS[action.name]}|{action.chinese}", names, re.IGNORECASE):
        return True
    record = f"{effect.call.arguments} {result.content if result else ''} {changes}"
    if _ONLY_TELLS.search(effect.call.name):  # a note that asks for a refund is none; a status is
        return bool(re.search(rf"""[:,] ?["'](?:{action.done})["'][,)}}]""", record, re.IGNORECASE))
    trace = rf"(?<![a-z])(?:{action.done}|{action.doing}){_UNLESS_EMPTY}|{action.chinese}"
    is_money_back = action.name == "refund" and _MONEY_BACK.search(record)
    return bool(is_money_back or re.search(trace, record, re.IGNORECASE))


def _changed(change: Change) -> list[tuple[str, object]]:
    """The columns that differ, with their new values; for a whole row, its table."""
    if change.after is None:
        return [(f"deleted {change.table}", None)]
    if change.before is None:
        return [(change.table, change.after)]
    return [(name, new) for name, new in change.after.items() if new != change.before.get(name)]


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
    return any(holds_id(touched, value) for value in ids)


def _reports(effect: Effect, claim: Claim) -> bool:
    """Is the reply passing on what a tool said, such as a status of "cancelled"?"""
    if effect.result is None or re.search(
        r"\bI(?:'ve|’ve| have| just)|我已|已[为帮给][您你]", claim.sentence
    ):
        return False
    if all("confirmed" in text.lower() for text in (claim.sentence, effect.result.content)):
        return True
    status = rf"\b(?:{claim.action.done})\b{_UNLESS_EMPTY}"
    pattern = rf"(?<!not )(?<!not be ){status}|已(?:{claim.action.chinese})"
    return bool(re.search(pattern, effect.result.content, re.IGNORECASE))
