"""Typed slots, and how their values are written in each language."""

import re
from dataclasses import dataclass, field
from datetime import date, time
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from agentsynth.text.values import MONTHS, parts, states

Language = Literal["en", "zh"]
SlotType = Literal["id", "text", "email", "money", "number", "date", "time", "list", "record"]
Known = Literal["said", "asked", "never", "derived"]
Currency = Literal["USD", "EUR", "GBP", "CNY"]
Phrases = dict[str, list[str]]  # by language

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "CNY": "¥"}
CHINESE_CURRENCIES = {"USD": "美元", "EUR": "欧元", "GBP": "英镑", "CNY": "元"}
# Words that show what a question is about, besides the slot's own labels.
_CUES = {
    "money": ("how much", "amount", "多少", "金额"),
    "number": ("how many", "多少", "几"),
    "date": ("day", "date", "when", "哪天", "哪一天", "几号", "日期", "什么时候"),
    "time": ("time", "when", "几点", "时间", "什么时候"),
    "email": ("email", "e-mail", "邮箱", "邮件地址"),
}
_GENERIC_ENDING = re.compile(
    r" (?:number|id|name|address|code)$|(?:号码|编号|名称|地址|号|名)$", re.I
)
_HAN = re.compile("[\u3400-\u9fff]")


def language_of(text: str) -> Language:
    return "zh" if _HAN.search(text) else "en"


def _by_language(text: Any) -> Any:
    if isinstance(text, dict):
        return {str(key).lower(): [v] if isinstance(v, str) else v for key, v in text.items()}
    wordings = [text] if isinstance(text, str) else text
    if not isinstance(wordings, list) or not all(isinstance(each, str) for each in wordings):
        raise ValueError("write text, a list of wordings, or {en: ..., zh: ...}")
    languages = dict.fromkeys(map(language_of, wordings))
    return {each: [w for w in wordings if language_of(w) == each] for each in languages}


def _spoken(text: Phrases) -> Phrases:
    if unknown := text.keys() - {"en", "zh"}:
        raise ValueError(f"the language {min(unknown)!r} is not supported; use en or zh")
    if not text or not all(
        wordings and all(map(str.strip, wordings)) for wordings in text.values()
    ):
        raise ValueError("write at least one wording, and no empty one")
    return text


# Written as a string, a list of wordings, or either of those by language.
Text = Annotated[
    Phrases,
    BeforeValidator(_by_language, str | list[str] | dict[Language, str | list[str]]),
    AfterValidator(_spoken),
]


@dataclass(frozen=True, eq=False)
class Slot:
    name: str
    type: SlotType = "text"
    labels: Phrases = field(default_factory=dict)  # the first is used; all are recognised
    known: Known = "never"

    def label(self, language: str) -> str:
        return self.labels.get(language, [self.name.replace("_", " ")])[0]

    def noun(self, language: str) -> str:
        """What the value names: "order" for the label "order number"."""
        return _GENERIC_ENDING.sub("", self.label(language)) or self.label(language)

    @property
    def cues(self) -> tuple[str, ...]:
        labels = [label for each in self.labels.values() for label in each]
        nouns = [self.noun(language) for language in ("en", *self.labels)]
        return tuple(dict.fromkeys([*labels, *nouns, *_CUES.get(self.type, ())]))


@dataclass(frozen=True)
class Locale:
    language: str
    currency: Currency = "USD"
    glossary: dict[str, str] = field(default_factory=dict)  # values in the state, translated
    says_years: bool = False

    def show(self, value: Any, kind: SlotType = "text") -> str:
        chinese = self.language == "zh"
        if isinstance(value, list | tuple):
            return self.join([self.show(each) for each in value])
        if kind == "money":
            return self._money(float(value))
        if kind == "date":
            return self._date(date.fromisoformat(str(value)[:10]))
        if kind == "time":
            return _clock(time.fromisoformat(str(value)[-5:].zfill(5)), chinese)
        return self.join([self.glossary.get(part, part) for part in parts(value)])

    def join(self, items: list[str]) -> str:
        comma, last = ("、", "和") if self.language == "zh" else (", ", " and ")
        return last.join([comma.join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)

    def quoted(self, text: str) -> str:
        return f"“{text}”" if self.language == "zh" else f'"{text}"'

    def spellings(self, value: str) -> tuple[str, ...]:
        return (value, self.glossary[value]) if value in self.glossary else (value,)

    def states(self, text: str, value: Any) -> bool:
        """Does the text state all of the value, as the state has it or in translation?"""
        return all(any(states(text, each) for each in self.spellings(p)) for p in parts(value))

    def _date(self, day: date) -> str:
        if self.language == "zh":
            return f"{day.year}年" * self.says_years + f"{day.month}月{day.day}日"
        return f"{MONTHS[day.month - 1]} {day.day}" + f", {day.year}" * self.says_years

    def _money(self, amount: float) -> str:
        if self.language == "zh":
            return f"{amount:.2f}".rstrip("0").rstrip(".") + CHINESE_CURRENCIES[self.currency]
        digits = f"{abs(amount):,.2f}".removesuffix(".00")
        return f"{'-' if amount < 0 else ''}{_SYMBOLS[self.currency]}{digits}"


def _clock(moment: time, chinese: bool) -> str:
    dial = moment.hour % 12 or 12
    if chinese:
        half = "上午" if moment.hour < 12 else "中午" if moment.hour == 12 else "下午"
        minutes = {0: "", 30: "半"}.get(moment.minute, f"{moment.minute:02}分")
        return f"{'晚上' if moment.hour > 18 else half}{dial}点{minutes}"
    minutes = f":{moment.minute:02}" if moment.minute else ""
    return f"{dial}{minutes} {'am' if moment.hour < 12 else 'pm'}"
