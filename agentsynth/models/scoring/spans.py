"""Where each token lies in its text, from the tokens' spellings alone: a server tells no more."""

import re
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.int64]

# Byte-level vocabularies print a visible byte as itself, and the others from U+0100 upwards.
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _VISIBLE]
_BYTES = {chr(b): b for b in _VISIBLE} | {chr(256 + n): b for n, b in enumerate(_HIDDEN)}
_RAW_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_UNIT = re.compile(r" ?[A-Za-z]+|.", re.DOTALL)


def locate(
    text: str, pieces: list[str], byte_level: bool
) -> tuple[Offsets, Offsets, NDArray[np.bool_]]:
    """Each token's start and end in characters, and whether it is exactly that stretch."""
    spelled = [_bytes_of(piece, byte_level) for piece in pieces]
    data = b"".join(spelled)
    edges = np.cumsum([0, *map(len, spelled)])
    opens_character = np.append(np.frombuffer(data, np.uint8) & 0xC0 != 0x80, True)
    characters_before = np.append(0, np.cumsum(opens_character))
    starts, ends = characters_before[edges[:-1] + 1] - 1, characters_before[edges[1:]]
    whole = opens_character[edges[:-1]] & opens_character[edges[1:]]
    seen = data.decode("utf-8", "replace")
    if seen == text:
        return starts, ends, whole
    first, last, kept = _origins(seen, text)
    changed_before = np.append(0, np.cumsum(~kept))
    whole &= changed_before[starts] == changed_before[ends]
    whole &= last[ends - 1] - first[starts] == ends - starts
    return first[starts], last[ends - 1], whole


@cache
def _bytes_of(piece: str, byte_level: bool) -> bytes:
    if byte_level:
        is_bytes = all(each in _BYTES for each in piece)  # added tokens are plain text
        return bytes(_BYTES[each] for each in piece) if is_bytes else piece.encode()
    raw = _RAW_BYTE.fullmatch(piece)
    return bytes.fromhex(raw[1]) if raw else piece.replace("▁", " ").encode()


def _origins(seen: str, text: str) -> tuple[Offsets, Offsets, NDArray[np.bool_]]:
    """For each character that the model saw: its span in `text`, and whether it is unchanged.

    Tokenizers add a leading space, compose accents, and drop bytes that they have no token for.
    """
    first, last = np.zeros(len(seen), np.int64), np.zeros(len(seen), np.int64)
    kept = np.zeros(len(seen), np.bool_)
    for same, begin, end, origin, origin_end in _blocks(seen, text):
        kept[begin:end] = same
        first[begin:end] = np.arange(origin, origin_end) if same else origin
        last[begin:end] = first[begin:end] + 1 if same else origin_end
    return first, last, kept


def _blocks(seen: str, text: str) -> list[tuple[bool, int, int, int, int]]:
    if seen == f" {text}":
        return [(False, 0, 1, 0, 0), (True, 1, len(seen), 0, len(text))]
    ours, theirs = _UNIT.findall(seen), _UNIT.findall(text)
    at, there = ([0, *accumulate(map(len, units))] for units in (ours, theirs))
    return [
        (kind == "equal", at[a], at[b], there[c], there[d])
        for kind, a, b, c, d in SequenceMatcher(None, ours, theirs).get_opcodes()
    ]
