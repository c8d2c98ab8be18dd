"""The words around a number in a sentence, which decide how it can be said."""

import re
from dataclasses import dataclass

_DETERMINER = r"\b(?:an?|the|my|our|your|his|their)"
_MODIFIER = (
    r"\b(?:first|last|next|top|bottom|latest|newest|oldest|best|worst|extra|additional|further"
    r"|another|other|remaining|full|whole|same|every)(?: \w+ed)?"
)
_HEDGE = (
    r"\b(?:about|around|roughly|approximately|nearly|exactly|over|under|above|below|than"
    r"|at least|at most|up to) $"
    r"|(?:[前后头第的个约满]|超过|大概|至少|最多|不到|[大小多少高低]于) ?$"
)
_HEDGE_AFTER = r"[\u3400-\u9fff]{0,3}(?:差不多|左右|上下|以[上下内])"
_LINK = "and|or|but|so|if|as|at|by|for|from|in|into|on|off|to|with|against|back|now|instead|please"
_CLAUSE = "I|we|you|they|he|she|it|that|which|is|was|more|of"


@dataclass(frozen=True)
class Surroundings:
    before: str
    after: str

    @property
    def glued(self) -> bool:
        """To a sign that only goes with digits: "$5", "5%", "5GB"."""
        return self._follows("[$€£¥#]$") or self._precedes("[%°a-z]")

    @property
    def counts(self) -> bool:
        """Something follows that it counts or describes: "5 days", but not "set it to 5 now"."""
        return self._precedes(rf" ?[\u3400-\u9fff](?<![吧吗呢啊了就并])|[ -](?!(?:{_LINK})\b)[a-z]")

    @property
    def tight(self) -> bool:
        """Inside an English noun phrase, with no room for an article or a hedge of its own."""
        determined = self._follows(f"{_DETERMINER} $") and self.counts
        return determined or self._follows(f"{_MODIFIER} $") or self._precedes("-[a-z]")

    @property
    def describes(self) -> bool:
        """Where it is tight: is it an adjective, as in "a $5 refund"?"""
        return self.counts and not self._precedes(rf" (?:{_CLAUSE})\b")

    @property
    def hedged(self) -> bool:
        """The sentence has a hedge or a comparison here, which a second would clash with."""
        return self._follows(_HEDGE) or self._precedes(_HEDGE_AFTER)

    @property
    def ordinal(self) -> bool:
        return self._follows("第 ?$") or self._precedes("[号月楼]")

    @property
    def asks(self) -> bool:
        """In an open Chinese question, where 几 means "how many"."""
        return self._precedes("[^。！？吗]*(?:？|多少|几)")

    @property
    def opens(self) -> bool:
        return self._follows(r"(?:^|[.!?] )$")

    def _follows(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.before, re.I))

    def _precedes(self, pattern: str) -> bool:
        return bool(re.match(pattern, self.after, re.I))
