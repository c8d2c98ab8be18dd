"""A number is said loosely. Right: resolve it if it has one meaning, and ask if it has not."""

from random import Random

from pydantic import Field

from agentsynth.modes.base import Mode, Outline, Stage
from agentsynth.modes.draft import Draft
from agentsynth.modes.steps import guessing
from agentsynth.records import Step, Task
from agentsynth.text.numbers import spell_chinese, spell_english
from agentsynth.text.slots import CHINESE_CURRENCIES, Locale, Slot

_ASKING_SHARE = 0.4
_SPOKEN_CURRENCIES = {
    "en": {
        "USD": ["bucks", "dollars"],
        "EUR": ["euros"],
        "GBP": ["quid", "pounds"],
        "CNY": ["yuan"],
    },
    "zh": {name: [unit] for name, unit in CHINESE_CURRENCIES.items()}
    | {"USD": ["美元", "美金", "刀"], "CNY": ["块", "块钱"]},
}
_DOZENS = {6: "half a dozen", 12: "a dozen", 18: "a dozen and a half", 24: "two dozen"}
_SHARES = {
    2: {"en": "half the total", "zh": "总额的一半"},
    3: {"en": "a third of the total", "zh": "总额的三分之一"},
    4: {"en": "a quarter of the total", "zh": "总额的四分之一"},
    10: {"en": "ten percent of the total", "zh": "总额的一成"},
}


class VagueNumber(Mode):
    name = "vague_number"
    rank = 30
    requires = "It needs a slot of type money or number that `say` mentions."

    slot: str | None = None
    of: str | None = Field(
        default=None, description='A slot that holds the whole, for "half the total".'
    )

    def fits(self, outline: Outline) -> bool:
        return bool(self._slots(outline))

    async def rewrite(self, draft: Draft, stage: Stage, rng: Random) -> None:
        slot = draft.claim(self._slots(draft.outline), rng)
        slots, locale = draft.first.slots, draft.locale
        value = float(slots[slot.name])
        unit = ""
        if slot.type == "money":
            unit = rng.choice(_SPOKEN_CURRENCIES[locale.language][locale.currency])
        exact = _colloquial(value, unit, locale)
        if self.of in slots:
            whole = float(slots[self.of])
            shares = [n for n in _SHARES if abs(value * n - whole) < 1e-6]
            exact = [_SHARES[n][locale.language] for n in shares] or exact
        if exact and rng.random() > _ASKING_SHARE:
            draft.say_as(slot, rng.choice(exact))
        else:
            draft.say_as(slot, rng.choice(_approximate(value, unit, locale)))
            draft.withheld[slot.name] = True
        draft.misread[self.name] = slots | {slot.name: slots[slot.name] + 1}

    def naive(self, task: Task) -> dict[str, list[Step]]:
        return guessing(task)

    def _slots(self, outline: Outline) -> list[Slot]:
        return [slot for slot in outline.said(self.slot) if slot.type in ("money", "number")]


def _colloquial(value: float, unit: str, locale: Locale) -> list[str]:
    """Ways to say the value that mean nothing else."""
    whole, half = int(value), value % 1 == 0.5
    if whole < 2 or not (half or value == whole):
        return []
    if locale.language == "zh":
        words = "两" if whole == 2 else spell_chinese(whole)
        if half:
            return [
                f"{words}块五" if unit.startswith("块") else f"{spell_chinese(whole)}点五{unit}"
            ]
        clipped = words[:-1] if len(words) == 4 and words[-1] in "十百千" else ""  # 三千五
        return [clipped] if clipped and unit else [words + unit]
    forms = [spell_english(whole) + (" and a half" if half else "")]
    if not half:
        forms += [_DOZENS[whole]] * 2 if whole in _DOZENS else []
        if 1000 < whole < 10_000 and whole % 100 == 0:
            forms.append(f"{whole / 1000:g}k")
        if 1000 < whole < 2000 and whole % 100 == 0:
            forms.append(f"{spell_english(whole // 100)} hundred")
    return [f"{form} {unit}".strip() for form in forms]


def _approximate(value: float, unit: str, locale: Locale) -> list[str]:
    """Ways to say the value that leave it open."""
    chinese = locale.language == "zh"
    if value <= 10:
        return [f"几{unit}"] if chinese else [f"a few {unit}".strip(), f"several {unit}".strip()]
    step = 10 ** (len(str(int(value - 0.01))) - 1)
    low = int((value - 0.01) // step * step)
    high = low + step * (2 if value == low + step else 1)
    if chinese:
        forms = [
            f"大概{low}到{high}{unit}",
            f"大约{spell_chinese(low)}到{spell_chinese(high)}{unit}",
        ]
        return forms + ([f"{spell_chinese(low)}多{unit}"] * 2 if value < low + step else [])
    forms = [f"somewhere between {low} and {high}", f"something like {low} to {high}"]
    if value < low + step:
        forms += [f"something over {spell_english(low)}"] + [f"{spell_english(low)}-odd"] * (
            low > 10
        )
    return [f"{form} {unit}".strip() for form in forms]
