"""What a conversation is about, for logs that name no task: the first thing asked in earnest."""

import re

from agentsynth.records import Turn
from agentsynth.text.words import fold, words

_LONGEST = 200  # characters of a message that may say nothing
# A phrase that is missing here only keeps two logs together, which is the safe mistake.
_PRELIMINARIES = re.compile(
    r"\b(?:(?:hi|hello|hey|hiya|howdy|greetings)(?: there| again| team)?"
    r"|good (?:morning|afternoon|evening|day)|how are you(?: doing)?(?: today)?"
    r"|(?:are you|(?:is )?any(?:one|body)) t?here"
    r"|hola|buenos días|bonjour|salut|hallo|guten tag|ciao|olá|привет|здравствуйте|안녕하세요"
    r"|please|thanks|thank you|excuse me|ok|okay|yes|begin|start|go|continue"
    r"|(?:(?:(?:can|could) you (?:please )?)?(?:help|assist)(?: me)?(?: out)?"
    r"|i (?:need|want|would like) (?:some |your )?(?:help|assistance)"
    r"|i(?: have|'ve got) an? (?:quick )?(?:question|problem|issue))"
    r"(?: (?:with|about) (?:something|(?:my|an?) (?:order|account|booking|reservation)))?)\b"
    r"|[你您]们?好[呀啊吗]?|[早晚]上好|下午好|哈喽|嗨|有?人?在吗|请问|谢谢|好的|开始|继续"
    r"|我?(?:需要帮助|有个?问题|想?咨询一下)|[能请]?帮我一下吗?|こんにちは"
)


def opening(system: str, turns: list[Turn]) -> str:
    """The first message that is more than a greeting or a plea for help.

    Where the user says no such thing, any task is in the system text.
    """
    said = [turn.content for turn in turns if turn.role == "user"]
    return next(filter(_says_something, said), None) or "\n".join([system, *said[:1]])


def _says_something(text: str) -> bool:
    return len(text) > _LONGEST or bool(words(_PRELIMINARIES.sub(" ", fold(text))))
