"""Splitting text into words in any script, and picking out those that carry its facts."""

import re
import unicodedata
from itertools import pairwise

# Han, kana and Thai are written without spaces, so each character counts as a word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")

_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f]")
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s+|[\n。！？：]+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][^\W\d_]+\b|\b[A-Z]{3}\b")
_EMPTY_WORDS = frozenset(
    """the and for you your with that this now has have had was were are will can could would not
    any all please thanks thank from into our its been get got what how just more
    there here shall should ahead confirm want like""".split()
)


def fold(text: str) -> str:
    """Without the differences of case, width and invisible characters."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold().replace("’", "'")


def words(text: str) -> list[str]:
    text = fold(text)
    return text.translate(_ASCII_SEPARATORS).split() if text.isascii() else WORD.findall(text)


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def names(text: str) -> set[str]:
    """Words capitalised inside a sentence, and codes such as JFK, in lower case."""
    return {fold(name) for name in _NAME.findall(text)}


def topics(text: str) -> set[str]:
    """Stems of the words that say what a text is about; in Chinese, pairs of characters."""
    found = words(text)
    pairs = {a + b for a, b in pairwise(found) if not (a.isascii() or b.isascii())}
    return (pairs - {"确认", "请问", "是否"}) | {
        w[:4] for w in found if w.isascii() and len(w) > 2 and w not in _EMPTY_WORDS
    }


def is_latin(text: str) -> bool:
    """Is it written in the Latin alphabet, but for a stray character?"""
    return text.isascii() or len(_NOT_LATIN.findall(text)) <= len(text) // 20
