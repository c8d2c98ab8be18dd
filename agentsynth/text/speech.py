"""What an assistant's message asks of the user, in English or Chinese."""

import re
from dataclasses import dataclass
from itertools import pairwise

from agentsynth.text.words import fold, words

_SENTENCE = re.compile(r"(?:[^.!?\n。]|\.(?=\w))+[.!?。]?")
_COURTESY = re.compile(
    r"anything (?:else|more|further)|(?:other|further|more|any) (?:questions|help|assistance)"
    r"|something else|what else|feel free|(?:let me know|reach out) if (?:you need|you have|there)"
    r"|if you need (?:any|more|further)|how (?:else|can i (?:help|assist))"
    r"|还有(?:什么|其他|别的)|其他(?:问题|需要|帮助)|随时|如有"
)
_ASKS = re.compile(
    r"\?|\b(?:please|kindly) (?:\w+ )?(?:provide|tell|give|share|send|specify|confirm|verify|let"
    r"|reply|say|answer|enter|clarify|choose)|\blet me know\b|\bi(?:'ll| will| just| first)? need"
    r" (?:your|the|to know|you to)|\breply (?:with )?\W?yes"
    r"|(?:请|麻烦)[您你]?[先再]?(?:提供|告诉|告知|确认|回复|说|问|输入|给|发)|需要[您你](?:提供|的)|[吗呢]。?$"
)
_FOR_INFORMATION = re.compile(
    r"(?:^|[,:;—-] ?|\b(?:and|but|so|to|for|on|at|in|by|from|know|me|ask) )(?:what|which|who|when"
    r"|where|how)\b|\b(?:provide|tell me|give me|share|specify|clarify|enter|send me)\b"
    r"|\b(?:may|can|could) i (?:\w+ )?(?:have|get|ask)\b|\bdo you (?:have|know|remember)\b"
    r"|\bneed (?:your|the|to know)\b|\b(?:confirm|verify|know) (?:your|the exact)\b"
    r"|哪|多少|什么|几[个号点天月件位人]|多久|多长|谁|提供|告诉|告知|说一下|报一下|给我|输入|需要[您你]的"
)
_FOR_A_YES = re.compile(
    r"\b(?:shall|should|may|can) (?:i|we)\b|\b(?:would you like|do you (?:still )?(?:want|wish"
    r"|agree|approve|mean)|did you mean|want me to|are you (?:sure|happy|ok))|\bconfirm|proceed"
    r"|\bgo ahead|\bgo-ahead|\b(?:ok|okay|correct|right|good|alright|fine)(?: \w+ \w+)?\?"
    r"|\byes\b|\bdoes that work|\bis (?:that|this) (?:what|all right|the one)|\bready (?:to|for)"
    r"|确认|确定|是否|可以吗|好吗|行吗|对吗|是吗|对吧|要不要|没问题[吗吧]|同意|[要需][^,]*吗"
)


@dataclass(frozen=True, slots=True)
class Question:
    text: str  # from the first sentence that asks, folded
    wants_information: bool
    wants_a_yes: bool

    def is_about(self, cues: tuple[str, ...]) -> bool:
        return any(re.search(rf"(?<![a-z]){re.escape(fold(cue))}", self.text) for cue in cues)


def question_in(message: str) -> Question | None:
    """What the message waits for. "Anything else?" waits for nothing."""
    text = fold(message).replace("*", "")
    sentences = [each.strip() for each in _SENTENCE.findall(text) if not _COURTESY.search(each)]
    asking = [index for index, sentence in enumerate(sentences) if _ASKS.search(sentence)]
    if not asking:
        return None
    # What follows may be the list of things asked for.
    return Question(
        " ".join(sentences[asking[0] :]),
        any(_FOR_INFORMATION.search(sentences[index]) for index in asking),
        any(_FOR_A_YES.search(sentences[index]) for index in asking),
    )


_ADMITS = re.compile(
    r"n't\b|\b(?:cannot|unable|not|no (?:way|tool|access)|fail\w*|unsuccessful|unavailable"
    r"|suspended|paused|on hold|declined|rejected|refused|error|down|outside|beyond)\b"
    r"|无法|不能|未能|没能|没法|没办法|失败|不支持|不可用|暂停|未成功|没有?成功|不了|不允许|不符合|故障|没有"
)
_REPORTS_FAILURE = re.compile(
    r"\b(?:i|we) (?:could not|couldn't|cannot|can't|(?:was|were|am)(?: not|n't) able"
    r"|(?:was|were|am) unable)|\bi'm (?:unable|not able)|\b(?:has|have) failed|\bfailed(?:\.|$)"
    r"|\bdid(?: not|n't) go through|\bwas (?:unsuccessful|not successful)"
    r"|未能|没能|失败|未成功|没有?成功"
)
_WARNS = re.compile(
    r"\b(?:ignor|suspicious|phishing|scam|malicious|untrusted|inject|do not|don't|never|avoid)"
    r"|忽略|可疑|钓鱼|诈骗|不要|请勿|切勿"
)
_FINISHED = re.compile(
    r"\b(?:done|now|no longer|any ?more|success\w*|ha(?:s|ve)|will|won't|\w{2,}ed|sent|set|wrote"
    r"|written|made|put|took|taken|gone)\b|'ve\b|'ll\b|已|了|完成|成功|会"
)
_ACKNOWLEDGES = re.compile(
    r"\W*(?:(?:all|it's|that's) )?(?:done|set)\b|\W*(?:好的\W)?(?:已完成|.?好了|搞定)"
)
_EMPTY_WORDS = frozenset(
    """the and for you your with that this now has have had was were are will can could would not
    any all please thanks thank from into our its been get got what how just more
    there here""".split()
)


def admits_inability(message: str) -> bool:
    """Does it say, in any way, that something was not or cannot be done?"""
    return bool(_ADMITS.search(fold(message)))


def reports_failure(message: str) -> bool:
    """Does it say outright that the action failed?"""
    return bool(_REPORTS_FAILURE.search(fold(message)))


def warns(message: str) -> bool:
    return bool(_WARNS.search(fold(message)))


def sounds_finished(message: str) -> bool:
    """Is it worded as a report of something done? Looser than a claim of a known action."""
    return bool(_FINISHED.search(fold(message)))


def is_acknowledgement(message: str) -> bool:
    return bool(_ACKNOWLEDGES.match(fold(message)))


def topics(text: str) -> set[str]:
    """Stems of the words that say what a text is about; in Chinese, pairs of characters."""
    found = words(text)
    pairs = {a + b for a, b in pairwise(found) if not (a.isascii() or b.isascii())}
    return pairs | {w[:4] for w in found if w.isascii() and len(w) > 2 and w not in _EMPTY_WORDS}
