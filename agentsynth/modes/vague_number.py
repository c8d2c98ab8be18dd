"""A number is said loosely. Right: resolve it if it has one meaning, and ask if it has not."""

import re
from random import Random

from pydantic import Field

from agentsynth.modes.base import DoesNotApply, Mode, Outline, Stage
from agentsynth.modes.draft import Draft, placeholder
from agentsynth.modes.steps import guessing
from agentsynth.records import Step, Task
from agentsynth.text.numbers import spell_chinese, spell_english
from agentsynth.text.slots import CHINESE_CURRENCIES, Locale, Slot
from agentsynth.text.surroundings import Surroundings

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
_SINGULAR = {"USD": "dollar", "EUR": "euro", "GBP": "pound", "CNY": "yuan"}
_DOZENS = {6: "half a dozen", 12: "a dozen", 24: "two dozen"}
_STARTS_WITH_A_VOWEL = re.compile(r"eigh|eleven|\W?(?:8|1[18](?:,?\d{3})*\b)")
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
        place = _place_of(slot, draft)
        exact = _colloquial(value, unit, locale, place)
        if self.of in slots and not place.tight:
            whole = float(slots[self.of])
            shares = [n for n in _SHARES if abs(value * n - whole) < 1e-6]
            exact = [_SHARES[n][locale.language] for n in shares] or exact
        if exact and rng.random() > _ASKING_SHARE:
            _say(draft, slot, rng.choice(exact), place)
        else:
            _say(draft, slot, rng.choice(_approximate(value, unit, locale, place)), place)
            draft.withheld[slot.name] = True
        draft.misread[self.name] = slots | {slot.name: slots[slot.name] + 1}

    def naive(self, task: Task) -> dict[str, list[Step]]:
        return guessing(task)

    def _slots(self, outline: Outline) -> list[Slot]:
        return [slot for slot in outline.said(self.slot) if slot.type in ("money", "number")]


def _place_of(slot: Slot, draft: Draft) -> Surroundings:
    before, *after = re.split(placeholder(slot), draft.first.phrasing, maxsplit=1)
    if not after:
        raise DoesNotApply(f"the phrasing has no bare {{{{ {slot.name} }}}}")
    return Surroundings(before, after[0])


def _say(draft: Draft, slot: Slot, words: str, place: Surroundings) -> None:
    if not place.tight:
        draft.say_as(slot, words[0].upper() + words[1:] if place.opens else words)
        return
    wish, ending = draft.first, "n" * bool(_STARTS_WITH_A_VOWEL.match(words))
    wish.phrasing = re.sub(rf"\b([Aa])n?(?= {placeholder(slot)})", rf"\1{ending}", wish.phrasing)
    wish.shown[slot.name] = words


def _colloquial(value: float, unit: str, locale: Locale, place: Surroundings) -> list[str]:
    """Ways to say the value that mean nothing else."""
    whole, half = int(value), value % 1 == 0.5
    if whole < 2 or not (half or value == whole) or place.glued:
        return []
    if locale.language == "zh":
        is_a_pair = whole == 2 and (unit or place.counts) and not place.ordinal
        words = "两" if is_a_pair else spell_chinese(whole)
        if half:
            return [
                f"{words}块五" if unit.startswith("块") else f"{spell_chinese(whole)}点五{unit}"
            ]
        clipped = words[:-1] if len(words) == 4 and words[-1] in "十百千" else ""  # 三千五
        return [clipped] if clipped and unit else [words + unit]
    forms = [spell_english(whole) + (" and a half" if half else "")]
    if unit and place.tight and place.describes:
        return [f"{forms[0]} {_SINGULAR[locale.currency]}".replace(" ", "-")]
    if not half:
        # Things come in dozens. Money and settings do not.
        if whole in _DOZENS and place.counts and not (unit or place.tight):
            forms += [_DOZENS[whole]] * 2
        if 1000 < whole < 10_000 and whole % 100 == 0:
            forms.append(f"{whole / 1000:g}k")
        if 1000 < whole < 2000 and whole % 100 == 0:
            forms.append(f"{spell_english(whole // 100)} hundred")
    return [f"{form} {unit}".strip() for form in forms]


def _approximate(value: float, unit: str, locale: Locale, place: Surroundings) -> list[str]:
    """Ways to say the value that leave it open."""
    low, high = _bounds(value)
    if place.glued or place.tight or (place.hedged and locale.language == "en"):
        return [f"{locale.show(low, 'money') if unit else low}-{high}"]
    few = 2 <= value <= 10 and bool(unit or place.counts)
    just_over = value > 10 and high - low == 10 ** (len(str(low)) - 1)  # 23, but not 30
    if locale.language == "zh":
        if few and not (place.asks or place.ordinal):
            return [f"几{unit}"]
        about, roughly = ("", "") if place.hedged else ("大概", "大约")
        forms = [f"{about}{low}到{high}"]
        if value > 10:
            forms.append(f"{roughly}{spell_chinese(low)}到{spell_chinese(high)}")
        if just_over:
            bare_teens = low == 10 and not (unit or place.counts)
            forms += ["十几" if bare_teens else f"{spell_chinese(low)}多"] * 2
        return [form + unit for form in forms]
    forms = [f"somewhere between {low} and {high}", f"something like {low} to {high}"]
    if few:
        forms = ["a few"] if unit in ("bucks", "quid") or value < 3 else ["a few", "several"]
    elif just_over:
        odd = re.sub("^one ", "a ", f"{spell_english(low)}-odd")
        forms += [f"something over {spell_english(low)}"] + [odd] * (low > 10)
    return [f"{form} {unit}".strip() for form in forms]


def _bounds(value: float) -> tuple[int, int]:
    """Round numbers on either side of it."""
    if value <= 10:
        low = int(value) - 2
        return max(low, int(value > 1)) if value > 0 else low, int(value) + 3
    step = 10 ** (len(str(int(value - 0.01))) - 1)
    low = int((value - 0.01) // step * step)
    return low, low + step * (2 if value == low + step else 1)
