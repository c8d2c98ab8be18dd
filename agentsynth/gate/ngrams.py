"""Finding the words of an evaluation item in a text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from agentsynth.gate.evaluation import Item
from agentsynth.text.words import WORD, fold, words

N = 6
SHORTEST = 2  # an item under N words must be a whole message, and one under this matches nothing
MOST = 0.7  # of an item's own words
BOILERPLATE_ITEMS = 5  # an n-gram in this many items, or in all of them, belongs to none
CHARACTER = 0.6  # of a word, in scripts without spaces

Gram = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Overlap:
    item: Item
    span: str


@dataclass(frozen=True, slots=True)
class _Entry:
    item: Item
    words: list[str]
    weights: list[float]  # 0 for boilerplate


class NgramIndex:
    def __init__(self, items: list[Item], run: int) -> None:
        self._run = run
        distinct = {tuple(words(item.text)): item for item in reversed(items)}
        self._short = {text: item for text, item in distinct.items() if SHORTEST <= len(text) < N}
        self.too_short = sum(len(text) < SHORTEST for text in distinct)
        self._boilerplate = _boilerplate(distinct)
        self._entries: list[_Entry] = []
        self._places: dict[Gram, list[tuple[int, int]]] = defaultdict(list)
        for text, item in distinct.items():
            if len(text) >= N:
                self._add(list(text), item)

    def _add(self, text: list[str], item: Item) -> None:
        shared = self._shared_positions(text)
        weights = [0 if at in shared else _weight(word) for at, word in enumerate(text)]
        grams = list(enumerate(_grams(text)))
        own = [(at, gram) for at, gram in grams if gram not in self._boilerplate]
        for at, gram in own or grams[-1:]:
            self._places[gram].append((len(self._entries), at))
        self._entries.append(_Entry(item, text, weights))

    def find(self, text: str, *, whole_message: bool = False) -> Overlap | None:
        found = words(text)
        if whole_message and len(found) < N and (item := self._short.get(tuple(found))):
            return Overlap(item, text)
        if self._places.keys().isdisjoint(_grams(found)):
            return None
        covered: dict[int, set[int]] = defaultdict(set)
        for gram in _grams(found):
            for entry, at in self._places.get(gram, ()):
                covered[entry].update(range(at, at + N))
        joined = f" {' '.join(found)} "
        for number in sorted(covered, key=lambda entry: -len(covered[entry])):
            if span := self._leaked(self._entries[number], covered[number], joined):
                return Overlap(self._entries[number].item, _spell(span))
        return None

    def _leaked(self, entry: _Entry, covered: set[int], text: str) -> list[str] | None:
        """The longest shared span, if the text has all of the item, most of it, or a long run."""
        if f" {' '.join(entry.words)} " in text:
            return entry.words
        runs = list(_runs(covered))
        weights = [sum(entry.weights[run]) for run in runs]
        longest = max(weights)
        if longest >= self._run or sum(weights) >= max(MOST * sum(entry.weights), N):
            return entry.words[runs[weights.index(longest)]]
        return None

    def without_boilerplate(self, text: str) -> str:
        """The text less any long passage that many items share, such as an instruction."""
        folded = fold(text)
        found = list(WORD.finditer(folded))
        passages = _runs(self._shared_positions([word[0] for word in found]))
        long = [passage for passage in passages if passage.stop - passage.start >= 2 * N]
        for passage in reversed(long):
            folded = (
                folded[: found[passage.start].start()] + folded[found[passage.stop - 1].end() :]
            )
        return folded.strip(" \n.:") if long else text

    def _shared_positions(self, text: list[str]) -> set[int]:
        starts = (at for at, gram in enumerate(_grams(text)) if gram in self._boilerplate)
        return {at for start in starts for at in range(start, start + N)}


def _boilerplate(items: dict[Gram, Item]) -> set[Gram]:
    """Counted for each file and field, since each has its own template."""
    groups: dict[str, list[Gram]] = defaultdict(list)
    for text, item in items.items():
        groups[item.group].append(text)
    shared: set[Gram] = set()
    for texts in groups.values():
        counts = Counter(gram for text in texts for gram in set(_grams(list(text))))
        enough = max(2, min(BOILERPLATE_ITEMS, len(texts)))
        shared.update(gram for gram, count in counts.items() if count >= enough)
    return shared


def _grams(text: list[str]) -> Iterator[Gram]:
    return zip(*(text[start:] for start in range(N)), strict=False)


def _runs(positions: set[int]) -> Iterator[slice]:
    for start in sorted(at for at in positions if at - 1 not in positions):
        stop = start
        while stop in positions:
            stop += 1
        yield slice(start, stop)


def _unspaced(word: str) -> bool:
    return len(word) == 1 and word >= "\u0e00"


def _weight(word: str) -> float:
    return CHARACTER if _unspaced(word) else 1.0


def _spell(span: list[str]) -> str:
    return "".join(word if _unspaced(word) else f"{word} " for word in span).strip()
