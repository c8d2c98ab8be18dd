"""A sample as the duplicate stages see it: the decision, what prompted it, and a guard.

The guard is a hash of all that must be equal before two samples are even compared: system text,
tools, failure modes, every call and result, and the numbers and negations of every message.
"""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentsynth.gate.stage import Candidates
from agentsynth.gate.texts import ContextCache
from agentsynth.records import digest
from agentsynth.store.copies import context_key, copy_keys
from agentsynth.text.numbers import spell_english
from agentsynth.text.words import fold, is_latin, names, words

SHORT_REQUEST = 12  # words

_VALUE_WORDS = {
    *map(spell_english, [*range(20), *range(20, 100, 10)]),
    *"hundred thousand million billion dozen half quarter twice second third fourth fifth".split(),
}
_NEGATIONS = frozenset(
    ("no", "not", "never", "none", "nothing", "neither", "nor", "without", "cannot", "unable")
) | {"dont", "cant", "wont", "except"}
_CHINESE_FACT = re.compile(
    r"[不没未无别勿非]|(?!一[下起些直定样般切])[零一二两三四五六七八九十百千万亿半]+"
)
_CHINESE_WORD = re.compile(r"[^\x00-\x7f]+")
_TRIM = "\"'()[]{}<>*_`.,;:!?#"
_DIGIT = re.compile(r"\d")


class Decision(NamedTuple):
    id: str
    guard: int
    exact: int  # shared by exact copies with the same failure modes
    target: str
    prompt: str  # the user's latest message
    earlier: str  # the user's messages before that

    @property
    def texts(self) -> tuple[str, str, str]:
        return self.target, self.prompt, self.earlier


class Decisions:
    def __init__(self) -> None:
        self._contexts = ContextCache(context_key)

    def of(self, candidates: Candidates) -> Iterator[Decision]:
        """Both hashes roll over the conversation, so that a turn is read once."""
        trajectory = candidates.trajectory
        context, modes = self._contexts.get(trajectory), sorted(trajectory.modes)
        guard = hashlib.blake2b(f"{context} {modes}".encode(), digest_size=8)
        copies = copy_keys(trajectory, context)
        if trajectory.template:  # other slots make another task, however alike the wording
            guard.update(trajectory.family.encode())
        prompt = earlier = ""
        for index, turn in enumerate(trajectory.turns[: candidates.turns[-1] + 1]):
            calls = digest([(c.name, c.arguments) for c in turn.calls]) if turn.calls else ""
            wording = " ".join(turn.content.split())
            fixed = facts(wording) if turn.role in ("user", "assistant") else wording
            guard.update(f"\0{turn.role} {calls} {bool(turn.reasoning)} {fixed}".encode())
            copy = next(copies)
            if turn.role == "user":
                earlier, prompt = f"{earlier}\n{prompt}".lstrip(), turn.content
            elif index in candidates.turns:
                target = f"{turn.reasoning}\n{turn.content}".strip()
                exact = hashlib.blake2b(f"{copy} {modes}".encode(), digest_size=8)
                keys = (int.from_bytes(key.digest(), signed=True) for key in (guard, exact))
                yield Decision(
                    f"{trajectory.id}:{index}", next(keys), next(keys), target, prompt, earlier
                )


def facts(text: str) -> str:
    """The numbers, ids and negations of a text in their order, and its kind of script."""
    found = []
    text = fold(text)
    if not text.isascii():
        found = [str(is_latin(text)), *_CHINESE_FACT.findall(text)] if not is_latin(text) else []
        text = _CHINESE_WORD.sub(_keep_signs, text)
    for token in text.split():
        word = token if token.isalpha() else token.strip(_TRIM)
        if word in _NEGATIONS or word.endswith("n't"):
            found.append("not")
        elif word in _VALUE_WORDS:
            found.append(word)
        elif not word.isalpha():
            if _DIGIT.search(word):
                found.append(token.rstrip(_TRIM).lstrip(_TRIM.replace(".", "")))
            else:
                found += [part for part in word.split("-") if part in _VALUE_WORDS]
    return " ".join(found)


def _keep_signs(found: re.Match[str]) -> str:
    """Words outside ASCII become spaces; currency and minus signs are part of a number."""
    return "".join(sign if sign in "€£¥₹₩−" or sign.isdigit() else " " for sign in found[0])


def same_subject(one: Decision, other: Decision) -> bool:
    """Is neither about a person, place or thing that the other does not mention?"""
    for text, other_text in zip(one.texts, other.texts, strict=True):
        if text != other_text and not (
            names(text).issubset(words(other_text)) and names(other_text).issubset(words(text))
        ):
            return False
    return not (_own_subject(one, other) or _own_subject(other, one))


def _own_subject(one: Decision, other: Decision) -> bool:
    """In a short request, one word is the substance if the answer takes it up: cats, not dogs."""
    asked = words(one.prompt)
    if len(asked) > SHORT_REQUEST or set(words(other.prompt)).issubset(asked):
        return False
    return bool(set(asked).intersection(words(one.target)) - set(words(" ".join(other.texts))))
