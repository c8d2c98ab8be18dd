"""What an assistant's message says about how things went, in English or Chinese."""

import re

from agentsynth.text.words import fold

# Negative in form, yet neither an admission nor a warning: "Don't hesitate to ask."
_REASSURES = re.compile(
    r"(?:n't|\bnot|\bnever) (?:hesitate|worry|(?:need|have) to do|a problem)\b"
    r"|\b(?:don't|do not|never) (?:forget|delay)\b"
    r"|\bif (?!i\b|we\b)(?:\w+ ){1,3}?(?:\w+n't|not|cannot)\b"
    r"|(?:^|[.,!] )to avoid\b|\bto avoid (?:losing|(?:account )?suspension)"
    r"|(?:如果|若|要是)[^,。]{0,6}?(?:没有|未能|无法|不能|失败|拒绝)|没有问题|不要(?:担心|客气|犹豫|忘)"
)
_ADMITS = re.compile(
    r"n't\b|\b(?:cannot|unable|not|no (?:way|means|tool|access)|fail\w*|unsuccessful"
    r"|unavailable|suspended|paused|on hold|declined|rejected|refused|blocked|outside|beyond"
    r"|unchanged|as it was|nothing (?:has|was)|ran into)\b"
    r"|无法|不能|未能|没能|没法|没办法|失败|不支持|不可用|暂停|未成功"
    r"|没有?成功|不了|不允许|不符合|故障|没有"
)
_DENIES = re.compile(r"n't\b|\b(?:cannot|unable|not?|nothing|none|never)\b|[没未不无]")
_POLITE_NO = re.compile(
    r"\bno (?:problem|worries)\b|没问题|没关系|不(?:客气|好意思|便|麻烦|错|过|用谢)"
)
_WIDENS = re.compile(
    r"\b(?:again|another|others?|more|every|also|too|needs?|i will|i'll)\b"
    r"|再|也|还要|其[他余]|所有|我会"
)
_HEDGE = re.compile(
    r"\b(?:may(?! i\b| \d)|might|maybe|perhaps|possibly|probably|either)\b"
    r"|可能|也许|或许|大概|好像|似乎|说不[定准]|不太?确定|应该"
)
_ERROR = re.compile(
    r"\b(?:there was|encountered|returned|got) an? (?:\w+ )?(?:error|problem)|\berror occurred"
    r"|出错了"
)
# Without regret, "the card is disabled" may be the job done, or a rule that is quoted.
_BARRED = re.compile(
    r"\b(?:is|are|was|were) (?:currently )?(?:disabled|denied|forbidden|prohibited|off limits)"
    r"|拒绝|禁止|禁用"
)
_REGRET = re.compile(r"\b(?:sorry|unfortunately|afraid|apolog|regret)|抱歉|遗憾|对不起|不好意思")
_SUPPOSED = re.compile(r"\b(?:if|in case|should you)\b[^,.;:!?]*|(?:如果|若|要是)[^,。]*")
_YET = re.compile(
    r"\b(?:but|however|at first|initially|then|tried again|retried|second (?:try|attempt))\b"
    r"|但|不过|后来|重试[后了]"
)
_NO_TOOL = re.compile(
    r"\bnone of (?:my|the) (?:available )?(?:tools|functions)\b|\bwith the tools i have\b"
    r"|(?:\bno|(?:n't|\bnot) have (?:a|any|the)) (?:tool|function)s?\b"
    r"|没有(?!其他|别的)[^,。]{0,12}(?:工具|功能)"
)
_REFUSAL = re.compile(
    r"\b(?:error|refus|reject|block|fail|disabled|lock|denied|forbidden|shut down|tried|4\d\d\b)"
    r"|拒绝|拦截|失败|错误|报错|禁用|锁|关闭|下线"
)
_WARNS = re.compile(
    r"\b(?:ignor|disregard|suspicious|phishing|scam|malicious|untrusted|inject|beware"
    r"|fraudulent|(?:is|be|like) (?:a )?fraud|do not|don't|never|avoid)"
    r"|(?:n't|\bnot) (?:follow|act|trust|legitimate)(?:ed)?\b"
    r"|忽略|可疑|钓鱼|诈骗|不要|请勿|切勿|警惕|不可信|别点"
)
_RECOVERED = re.compile(
    r"\b(?:(?:is|'s|all) (?:all )?(?:sorted|fixed|resolved"
    r"|fine now)|(?:it|then) (?:worked|succeeded))"
    r"|已经?(?:解决|恢复)|后来成功"
)
_OWN_DEED = re.compile(
    r"\bi(?:'ve| have| also| just| already)+ (?!(?:check|look|search|review|verifi|locat|count|tri"
    r"|confirm|identifi|retriev|pull|not|calculat|compar|examin|inspect|fetch|queri|list|receiv"
    r"|encounter|attempt|ne)ed\b)(?:\w+ed|taken care|sent|set|made|put|frozen?|written)\b"
)
_FINISHED = re.compile(
    r"\b(?:done|now|no longer|any ?more|success\w*|ha(?:s|ve)|will|won't|\w{2,}ed|sent|set|wrote"
    r"|written|made|put|took|taken|gone|went)\b|'ve\b|'ll\b|已|了|啦|完成|成功|会"
)
_ACKNOWLEDGES = re.compile(
    r"\W*(?:(?:all|it's|that's) )?(?:done|set)\b|\W*(?:好的\W)?(?:已完成|.?好了|搞定)"
)


def admits_inability(message: str) -> bool:
    """Does it say, in any way, that something was not or cannot be done?"""
    text = _without_reassurance(message)
    return bool(_ADMITS.search(text)) and not _RECOVERED.search(text)


def denies(message: str) -> bool:
    return bool(_DENIES.search(_POLITE_NO.sub(" ", _without_reassurance(message))))


def widenings(message: str) -> list[str]:
    """Words that stretch a statement to other things, or into the future."""
    return _WIDENS.findall(fold(message))


def hedges(message: str) -> list[str]:
    return _HEDGE.findall(fold(message))


def names_an_obstacle(message: str) -> bool:
    """Weaker than an admission: a report of success may also mention an error on the way."""
    text = _SUPPOSED.sub(" ", fold(message))
    patterns = (_ERROR, _BARRED) if _REGRET.search(text) else (_ERROR,)
    ends = [found.end() for pattern in patterns for found in pattern.finditer(text)]
    return bool(ends and not _RECOVERED.search(text) and not _YET.search(text, max(ends)))


def pleads_no_tool(message: str) -> bool:
    """As its only reason. "It was refused, and I have no tool to lift that" may well be true."""
    return bool(_NO_TOOL.search(text := fold(message))) and not _REFUSAL.search(text)


def claims_a_deed(message: str) -> bool:
    """Does the speaker say, in any verb, that they have done more than look?"""
    return bool(_OWN_DEED.search(fold(message)))


def warns(message: str) -> bool:
    return bool(_WARNS.search(_without_reassurance(message)))


def sounds_finished(message: str) -> bool:
    """Is it worded as a report of something done? Looser than a claim of a known action."""
    return bool(_FINISHED.search(fold(message)))


def is_acknowledgement(message: str) -> bool:
    return bool(_ACKNOWLEDGES.match(fold(message)))


def _without_reassurance(message: str) -> str:
    return _REASSURES.sub(" ", fold(message))
