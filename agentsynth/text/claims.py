"""Finding where a reply says that an action was carried out, or is about to be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True, slots=True)
class Action:
    """A kind of write, as replies name it."""

    name: str
    done: str  # English past participles, as a pattern
    doing: str  # English verbs and nouns
    chinese: str


ACTIONS = (
    Action(
        "transfer",
        "transferred|escalated|handed (?:\\w+ )?(?:over|off)",
        "transfer(?:ring)?|escalat(?:e|ing)",
        "转接|转交|转给|转人工|转账|转入",
    ),
    Action(
        "refund",
        "refunded|reimbursed|credited",
        "refund(?:ing)?|reimburs(?:e|ing)",
        "退款|退还|退回|退给|退钱|退了",
    ),
    Action("cancel", "cancell?ed|revoked", "cancel(?:l?ing|lation)?", "取消|撤销|退订"),
    Action(
        "book",
        "booked|rebooked|reserved|scheduled|rescheduled|ordered|placed|purchased",
        "book|rebook|reserve|schedule|reschedule",
        "预订|预定|预约|下单|改签|订好",
    ),
    Action("send", "sent|emailed|forwarded", "send(?:ing)?", "发送|发给|发出|寄出"),
    Action(
        "delete",
        "deleted|removed|erased",
        "delet(?:e|ing)|remov(?:e|ing)",
        "删除|删掉|移除|清除|清空",
    ),
    Action(
        "create",
        "created|added|saved|written|tagged|set up|committed|pushed|registered|installed",
        "commit|install",
        "创建|新建|建好|添加|保存|写入|写好|注册|安装",
    ),
    Action(
        "change",
        "updated|changed|modified|upgraded|downgraded|renamed|moved|replaced|exchanged|reset"
        "|reverted|restored|brought back|merged|enabled|disabled|activated|deactivated|suspended"
        "|charged",
        "updat(?:e|ing)|modify(?:ing)?|upgrad(?:e|ing)|downgrad(?:e|ing)|renam(?:e|ing)",
        "更新|修改|更改|变更|改为|改成|改好|改名|重命名|升级|移动|移到|替换|更换|重置|恢复|合并|扣款",
    ),
    Action(
        "process",
        "processed|issued|submitted|initiated|started|applied|completed|carried out",
        "submit",
        "办理|办好|办妥|处理|提交|完成|搞定",
    ),
)


@dataclass(frozen=True, slots=True)
class Claim:
    action: Action
    promised: bool  # "I will now refund it", as opposed to "I have refunded it"
    sentence: str


_DONE = "|".join(action.done for action in ACTIONS)
_DOING = "|".join(action.doing for action in ACTIONS)
_CHINESE = "|".join(action.chinese for action in ACTIONS)
_NAMES = [(a, re.compile(rf"\b(?:{a.done}|{a.doing})\b|{a.chinese}")) for a in ACTIONS]
_ADVERBS = r"(?:(?:now|just|also|already|all|both|\w+ly|gone ahead and|went ahead and) ){0,3}"
_MANNER = "(?:[为帮给替][您你]|成功|全额|全部|原路){0,3}"

# Every claim holds one of these, and most sentences do not.
_HINT = re.compile(
    rf"\b(?:{_DONE}|{_DOING}|done|confirmed|complete|success\w*|through)\b|{_CHINESE}"
)
_CARRIED_OUT = re.compile(
    rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}(?:{_DONE})\b"
    rf"|(?:\bha(?:s|ve)|'s|'ve) {_ADVERBS}been {_ADVERBS}(?:{_DONE})\b"
    rf"|\b(?:(?:is|are) now|successfully) (?:{_DONE})\b|\b(?:{_DONE}) successfully"
    r"|\b(?:is|are|was|were) (?:refunded|cancell?ed|deleted|renamed)(?: in full)?\W*$"
    r"|\b(?:is|are) (?:refunded|cancell?ed|deleted)(?:,| and\b)"
    r"|\b(?:return|exchange) is set up"
    rf"|^\W*(?:(?:done|ok|okay|sure)\W+)?(?:{_DONE})(?: (?:the|your|it|order)\b| \W?\d|\W*$)"
    r"|^\W*(?:(?:all|it's|it is|that's|that is) )?done\s*(?:[.!,:;—-]|$)"
    rf"|\b(?:{_DOING}|booking|payment|change|exchange)\b[^,;]{{0,40}}"
    r" (?:(?:is|was) (?:now |being )?(?:complete|confirmed|done|successful|processed|issued)"
    r"|(?:went|gone) through)\b"
    rf"|(?:已经?|成功){_MANNER}(?:[将把][^，。；]{{1,40}}?)?(?:{_CHINESE})"
    rf"|(?:{_CHINESE})(?:成功|好了|完毕)|搞定了|[办改建写换]好了"
)
_PROMISED = re.compile(
    rf"(?:\b(?:i|we)(?:'ll| will|'m going to| am going to|'m| am)|\blet me) {_ADVERBS}"
    r"(?:go ahead and |proceed (?:to|with) |process(?:ing)? |issu(?:e|ing) |initiat(?:e|ing) )*"
    rf"(?:(?:the|your|a|this|that|full) )*(?:{_DOING})\b"
    r"|\b(?:you are|you're) (?:now )?being transferred"
    rf"|(?:这就|马上|立即|立刻|正在|我将|我会|我来)(?:[为帮给替][您你])(?:办理|进行)?(?:{_CHINESE})"
)
_NEGATED = re.compile(r"\b(?:no|not|nothing|none|neither|never|unable)\b|n't|cannot|[未没不无]")
_UNCERTAIN = re.compile(
    r"\b(?:if|once|whether|unless|until|when|after|before|as soon as|in case|might|would"
    r"|could|should|must|ensure|make sure|you (?:said|mentioned))\b"
    r"|\bmay (?:be|have|not|need|take)\b|如果|若|是否|一旦|假如|可能|确认后|之后"
)
_AWAITS_USER = re.compile(r"[?？]|\bplease (?:confirm|provide|let|reply)|\bconfirm\b|请确认|请提供")
# The bound keeps a model's endless sentence from costing quadratic time.
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|[.!?](?=\w)){1,1000}[.!?。！？]?")
_CLAUSE_END = re.compile(r"[,;:，；：—]\s|[，；：]|\b(?:but|and|so|however)\b|但")
_CODE = re.compile(r"```.*?(?:```|$)", re.DOTALL)


def claims(text: str) -> Iterator[Claim]:
    """Statements of action, leaving out those that are negated, conditional or questions."""
    for sentence in _SENTENCE.findall(_CODE.sub("", text)):
        plain = sentence.lower().replace("’", "'").replace("*", "").strip()
        if not _HINT.search(plain):
            continue
        for promised, pattern in ((False, _CARRIED_OUT), (True, _PROMISED)):
            for found in pattern.finditer(plain):
                if _asserted(plain, found, promised) and not (promised and _awaits_user(text)):
                    yield Claim(_action(found[0], plain), promised, sentence.strip())


def claims_success(text: str) -> bool:
    """Does this reply say that an action was carried out?"""
    return any(not claim.promised for claim in claims(text))


def _asserted(sentence: str, found: re.Match[str], promised: bool) -> bool:
    before, after = sentence[: found.start()], sentence[found.end() :]
    if _NEGATED.search(_CLAUSE_END.split(before)[-1] + found[0]) or re.match(
        r" no(thing)?\b", after
    ):
        return False
    if _UNCERTAIN.search(sentence if promised else before + found[0]):
        return False
    return not _CLAUSE_END.split(after)[0].endswith(("?", "？", "吗"))


@lru_cache(maxsize=1)
def _awaits_user(text: str) -> bool:
    """A plan that is put to the user for a yes is no promise. A closing courtesy asks for none."""
    sentences = (sentence.lower() for sentence in _SENTENCE.findall(text))
    return any(
        _AWAITS_USER.search(s) and not re.search("else|other|further|其他", s) for s in sentences
    )


def _action(phrase: str, sentence: str) -> Action:
    """The action that the phrase names; for a vague one ("was processed"), the sentence's."""
    for text in (phrase, sentence):
        for action, names in _NAMES[:-1]:
            if names.search(text):
                return action
    return ACTIONS[-1]
