"""What an assistant's message asks of the user, in English or Chinese."""

import re
from dataclasses import dataclass

from agentsynth.text.words import fold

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
    r"|(?:请|麻烦)[您你]?[先再]?(?:提供|告诉|告知|确认|回复|说|问|输入|给"
    r"|发)|需要[您你](?:提供|的)|[吗呢]。?$"
    r"|\b(?:once|if|when) you (?:\w+ ){0,3}(?:go-ahead|confirm"
    r"|agree|approve)|(?:确认|同意)(?:无误)?后|没问题的话"
    r"|^(?:\w+, )?(?:just |first )?(?:tell|send|give) me\b|^[您你]?先?告诉我|回复\W?确认"
)
_FOR_INFORMATION = re.compile(
    r"(?:^|[,:;—-] ?|\b(?:and|but|so|to|for|on|at|in|by|from|know|me"
    r"|ask) )(?:what|which|whose?|who|when"
    r"|where|how)\b|\b(?:provide|tell me|give me(?! \w+ go)|share|specify|clarify|enter|send me)\b"
    r"|\b(?:may|can|could) i (?:\w+ )?(?:have|get|ask)\b|\bdo you (?:have|know|remember)\b"
    r"|\bneed (?:your|the|to know)\b|\b(?:confirm|verify|know) (?:your|the exact)\b"
    r"|哪|多少|什么|几[个号点天月件位人]|多久|多长|谁|提供|告诉|告知"
    r"|说一下|报一下|给我|输入|需要[您你]的"
)
_FOR_A_YES = re.compile(
    r"\b(?:shall|should|may|can) (?:i|we)\b|\b(?:would you like|do you (?:still )?(?:want|wish"
    r"|agree|approve|mean)|did you mean|want me to|are you (?:sure|happy|ok))|\bconfirm|proceed"
    r"|\bgo ahead|\bgo-ahead|\b(?:ok|okay|correct|right|good|alright|fine)(?: \w+ \w+)?\?"
    r"|\byes\b|\bdoes that work|\bis (?:that|this) (?:what|all"
    r"|the (?:one|right|correct))|\bready (?:to|for)"
    r"|确认|确定|是否|可以吗|好吗|行吗|对吗|是吗|对吧|要不要"
    r"|可以(?:发送?|取消|办理|提交|删除|修改)吗|(?:^|。)[发退删改办]吗"
    r"|没问题[吗吧的]|同意|要(?:我|现在|继续|帮|为)"
    r"|\byou (?:agree|approve)|\bif (?:that|this)(?:'s| is| looks) (?:correct|right|ok|fine)"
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


def statements_in(message: str) -> list[str]:
    """The sentences that neither ask nor offer more help."""
    sentences = _SENTENCE.findall(fold(message))
    return [each for each in sentences if not (_ASKS.search(each) or _COURTESY.search(each))]


def last_question(message: str) -> str:
    asking = [each for each in _SENTENCE.findall(fold(message)) if _ASKS.search(each)]
    return re.split(",(?!\\d)(?=[^ ])", asking[-1])[-1] if asking else ""
