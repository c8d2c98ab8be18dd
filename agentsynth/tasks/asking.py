"""The reference agent's questions for slots that the user has not told."""

from random import Random

from agentsynth.text.slots import Locale, Slot

_DETERMINERS = {"en": ("your ", "the ", "the exact "), "zh": ("您的", "", "具体的")}
_QUESTIONS = {
    "en": [
        "Could you tell me {it}?",
        "Sure. Can you give me {it}?",
        "I can help with that. Could you share {it}?",
        "Before I start, I need to know {it}.",
        "Happy to. Please tell me {it} first.",
        "To do that I need {it}. Can you provide {them}?",
    ],
    "zh": [
        "请告诉我{it}。",
        "好的，麻烦提供一下{it}。",
        "可以的，请先告诉我{it}。",
        "没问题，方便告诉我{it}吗？",
        "开始之前，请提供{it}。",
    ],
}


def question_for(slots: dict[Slot, bool], language: str, rng: Random) -> str:
    """`slots` maps each to whether the user has already given it roughly."""
    own, other, exact = _DETERMINERS[language]
    names = [
        (exact if rough else own if slot.type == "email" else other) + slot.label(language)
        for slot, rough in slots.items()
    ]
    it = Locale(language).join(names)
    return rng.choice(_QUESTIONS[language]).format(it=it, them="them" if len(names) > 1 else "it")
