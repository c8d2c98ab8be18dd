"""The user's side of a task, while modes are still changing it."""

import re
from dataclasses import dataclass, field
from random import Random

from agentsynth.modes.base import DoesNotApply, Outline, Stage
from agentsynth.records import Json
from agentsynth.text.slots import Locale, Phrases, Slot
from agentsynth.text.wordings import choose


@dataclass
class Wish:
    """One run of the template's solution, and the words that ask for it."""

    slots: Json
    phrasing: str = ""  # a template
    text: str = ""  # final words, used in place of the phrasing
    shown: dict[str, str] = field(default_factory=dict)  # how to write slots, if not as usual
    afterthought: str = ""
    interrupts: bool = False  # said when the wish before it is put up for a yes
    mode: str = ""  # the failure mode that added it; filled in for the mode


@dataclass
class Draft:
    outline: Outline
    locale: Locale
    wishes: list[Wish]
    withheld: dict[str, bool] = field(default_factory=dict)  # slot: whether it was said vaguely
    misread: dict[str, Json] = field(default_factory=dict)
    claimed: set[str] = field(default_factory=set)
    wide: bool = False  # the scenario has `wording: wide`

    @property
    def first(self) -> Wish:
        return self.wishes[0]

    def pick(self, phrases: Phrases, rng: Random, **values: str) -> str:
        return rng.choice(phrases[self.locale.language]).format(**values)

    def word(self, fixed: Phrases, wide: Phrases, rng: Random, **values: str) -> str:
        """In the scenario's `wording`."""
        return choose((wide if self.wide else fixed)[self.locale.language], rng).format(**values)

    def claim(self, slots: list[Slot], rng: Random) -> Slot:
        """Choose a slot that no other mode has changed."""
        free = [slot for slot in slots if slot.name not in self.claimed]
        if not free:
            raise DoesNotApply("another mode has changed the slot")
        slot = rng.choice(free)
        self.claimed.add(slot.name)
        return slot

    def say_as(self, slot: Slot, words: str) -> None:
        """Put words in the slot's place, dropping an article that belonged to its value."""
        self.first.phrasing = re.sub(
            rf"\b(?:[Tt]he|[Mm]y) (?={placeholder(slot)})", "", self.first.phrasing
        )
        if not re.search(placeholder(slot), self.first.phrasing):
            raise DoesNotApply(f"the phrasing has no bare {{{{ {slot.name} }}}}")
        self.first.shown[slot.name] = words

    def mention(self, slot: Slot, slots: Json) -> str:
        """A value as it is named out of the blue: "order 1042", "$5"."""
        value = self.locale.show(slots[slot.name], slot.type)
        if slot.type != "id":
            has_article = re.search(rf"\b[Tt]he {placeholder(slot)}", self.first.phrasing)
            return f"the {value}" if has_article else value
        return f"{slot.noun(self.locale.language)}{' ' * (self.locale.language != 'zh')}{value}"

    async def sibling(self, slot: Slot, stage: Stage) -> Json:
        """Another draw that the user could ask for by changing this one slot."""
        ours = self.first.slots
        others = [each.name for each in self.outline.said() if each.name != slot.name]
        for other in await stage.siblings(slot.name):
            if other[slot.name] != ours[slot.name] and all(
                other[name] == ours[name] for name in others
            ):
                return other
        raise DoesNotApply(f"no other draw differs in {slot.name} alone")


def placeholder(slot: Slot) -> str:
    return rf"\{{\{{\s*{slot.name}\s*\}}\}}"
