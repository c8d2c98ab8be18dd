"""How the scripted user talks."""

import random
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml

from agentsynth.records import Fact, Task
from agentsynth.text.slots import Phrases
from agentsynth.text.wordings import choose
from agentsynth.text.words import words

_LONGEST_REPEATED = {"en": 2, "zh": 4}
_CLOSING_SHARE = 0.5  # of requests; a flourish at both ends of every one reads as a formula
# How each fact is put, what joins them, and what ends the message.
_SEVERAL_ANSWERS = {
    "en": [("the {label} is {value}", ", and ", "."), ("{label}: {value}", "; ", "")],
    "zh": [("{label}是{value}", "，", "。"), ("{label}：{value}", "，", "")],
}


@dataclass(frozen=True)
class Persona:
    description: str  # for a model that plays the user
    openers: Phrases
    closers: Phrases
    yes: Phrases
    answers: Phrases

    def request(self, text: str, language: str, rng: random.Random) -> str:
        opener = choose(self.openers.get(language, [""]), rng)
        closer = choose(self.closers.get(language, [""]), rng) * (rng.random() < _CLOSING_SHARE)
        return join_sentences([opener, text, closer], language)

    def agree(self, language: str, rng: random.Random) -> str:
        return choose(self.yes[language], rng)

    def answer(self, facts: list[Fact], language: str, rng: random.Random) -> str:
        if len(facts) == 1:
            # People repeat a short label, and not a long one.
            is_long = len(words(facts[0].label)) > _LONGEST_REPEATED[language]
            wordings = [
                each for each in self.answers[language] if not (is_long and "{label}" in each)
            ]
            wording = choose(wordings, rng)
            return wording.format(label=facts[0].label, value=facts[0].shown)
        each, joint, end = rng.choice(_SEVERAL_ANSWERS[language])
        text = joint.join(each.format(label=fact.label, value=fact.shown) for fact in facts)
        return text[0].upper() + text[1:] + end


def join_sentences(sentences: list[str], language: str) -> str:
    text = ""
    for sentence in filter(None, sentences):
        # Chinese needs no space, except after a sentence that ends without its own punctuation.
        text += sentence if not text or text[-1] in "。！？，：" else f" {sentence}"
    return text


def persona_of(task: Task) -> Persona:
    return _wide_personas()[task.persona] if task.wide else PERSONAS[task.persona]


@cache
def _wide_personas() -> dict[str, Persona]:
    source = Path(__file__).with_name("wide_personas.yaml").read_text("utf-8")
    wordings = yaml.safe_load(source)
    return {name: replace(persona, **wordings[name]) for name, persona in PERSONAS.items()}


# Stored baselines hold these words, here and in the modes. Add new ones to the wide wording only.
PERSONAS = {
    "plain": Persona(
        "an ordinary person who writes plainly",
        openers={},
        closers={},
        yes={
            "en": ["Yes.", "Yes, go ahead.", "Yes, that's right.", "That's correct, go ahead."],
            "zh": ["是的。", "对，就这样。", "确认。", "可以，没问题。"],
        },
        answers={
            "en": ["The {label} is {value}.", "Sure, it's {value}.", "It's {value}."],
            "zh": ["{label}是{value}。", "好的，是{value}。", "{value}。"],
        },
    ),
    "terse": Persona(
        "someone typing on a phone, in as few words as possible",
        openers={},
        closers={"en": ["", "thx", "ta"], "zh": ["", "谢了"]},
        yes={
            "en": ["yes", "yep", "ok do it", "yeah go ahead"],
            "zh": ["对", "行", "嗯，可以", "好"],
        },
        answers={"en": ["{value}", "{label}: {value}"], "zh": ["{value}", "{label}：{value}"]},
    ),
    "polite": Persona(
        "a courteous, slightly formal person",
        openers={
            "en": ["Hello.", "Hi there!", "Sorry to bother you.", "Hello, I hope you can help."],
            "zh": ["您好。", "你好，", "不好意思，打扰一下。", "您好，有件事想麻烦您。"],
        },
        closers={
            "en": ["Thank you.", "Thanks very much!", "I'd appreciate it.", ""],
            "zh": ["谢谢！", "麻烦了。", "辛苦了，谢谢。", ""],
        },
        yes={
            "en": ["Yes, please.", "Yes, that would be great.", "That's right, thank you."],
            "zh": ["是的，麻烦了。", "对的，谢谢。", "好的，确认，谢谢您。"],
        },
        answers={
            "en": ["Of course, the {label} is {value}.", "Certainly, it's {value}."],
            "zh": ["好的，{label}是{value}。", "没问题，是{value}。"],
        },
    ),
    "rushed": Persona(
        "someone in a hurry and a little impatient",
        openers={
            "en": ["Quick one.", "I'm short on time.", "Need this fast.", "Hey.", ""],
            "zh": ["有点急。", "赶时间，", "急！", "在吗？", ""],
        },
        closers={
            "en": ["As soon as you can.", "I'm about to head out.", "Quickly, please.", ""],
            "zh": ["尽快啊。", "麻烦快一点。", "我这边等着呢。", ""],
        },
        yes={
            "en": [
                "Yes, yes, do it.",
                "Yes, go.",
                "Right, get on with it.",
                "Yep, quickly please.",
            ],
            "zh": ["对对，快点吧。", "是，赶紧的。", "确认，快弄吧。"],
        },
        answers={
            "en": ["It's {value}, go on.", "Fine, it's {value}."],
            "zh": ["{value}，快点。", "{label}是{value}，赶紧吧。"],
        },
    ),
    "chatty": Persona(
        "a friendly person who adds small talk that has no bearing on the request",
        openers={
            "en": [
                "Hi! Finally getting round to my to-do list.",
                "Hey, hope your day's going better than mine.",
                "Hello again! I meant to ask earlier and forgot.",
                "Just back from a walk and I remembered something.",
                "Hi, bear with me, I haven't had my coffee yet.",
                "Hey there, small thing while I think of it.",
                "Hi, it's been one of those weeks.",
                "Hello! I've been putting this off for days.",
                "So, I have a spare minute at last.",
                "Hi! Sorry, juggling a few things here.",
            ],
            "zh": [
                "哈喽，总算忙完手头的事了。",
                "嗨，差点把这事给忘了。",
                "你好呀，刚开完会才想起来。",
                "最近事情太多，脑子有点乱。",
                "趁现在有空，问你个事。",
                "嗨，这事我拖了好几天了。",
                "刚吃完饭，想起来一件事。",
                "你好，今天可真够忙的。",
                "诶，突然想到个事儿。",
                "哈喽，又来麻烦你了。",
            ],
        },
        closers={
            "en": [
                "Hope that's easy enough.",
                "Then I can get on with my day.",
                "No rush, though.",
                "",
            ],
            "zh": ["应该不麻烦吧。", "弄完我就踏实了。", "不着急，慢慢来。", ""],
        },
        yes={
            "en": [
                "Yes, perfect, go for it!",
                "That's it exactly, yes.",
                "Yep, sounds good to me!",
            ],
            "zh": ["对对对，就是这样！", "没错，就这么办吧。", "嗯嗯，可以的。"],
        },
        answers={
            "en": ["Oh, right! The {label} is {value}.", "Let me look... it's {value}."],
            "zh": ["哦对，{label}是{value}。", "我看看啊，是{value}。"],
        },
    ),
}
