"""Telling whether a reply is written in the user's script."""

import re

from agentsynth.text.words import UNSPACED, is_latin

_NOT_PROSE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`|https?://\S+|\"[^\"\n]*\"|“[^”\n]*”", re.DOTALL)
_SCRIPTS = {
    # Only words in a row count as Latin prose: other scripts borrow single names and commands.
    "latin": re.compile(r"\b[A-Za-z][a-z']*,? (?=[a-z]+\b)"),
    "unspaced": re.compile(rf"[{UNSPACED}]{{1,2}}"),
    "other": re.compile(r"[\u0370-\u0dff\uac00-\ud7af]+"),
}
_NAMES_A_LANGUAGE = re.compile(
    r"translat|\b(?:english|chinese|mandarin|japanese|korean|russian|arabic|hindi|greek|thai)\b"
    r"|翻译|[英中日法德俄韩][文语]|西班牙语",
    re.IGNORECASE,
)
_ENOUGH_WORDS = 3


def answers_in_another_script(reply: str, asked: list[str], instructions: str) -> bool:
    """Is the reply in a script that the user never wrote in, though nobody named a language?"""
    if not asked or (reply.isascii() and asked[-1].isascii()):
        return False
    answer = _words_by_script(reply)
    used = {script for text in asked for script in _scripts(text)}
    foreign = sum(count for script, count in answer.items() if script not in used)
    if not used or foreign < _ENOUGH_WORDS or foreign < 0.8 * sum(answer.values()):
        return False
    return not any(_NAMES_A_LANGUAGE.search(text) for text in asked) and not _sets_language(
        instructions
    )


def _scripts(text: str) -> list[str]:
    """An id or an address alone is in no language."""
    used = [script for script, pattern in _SCRIPTS.items() if len(pattern.findall(text)) >= 2]
    in_latin_words = is_latin(text) and sum(word.isalpha() for word in text.split()) >= 2
    return [*used, "latin"] if in_latin_words else used


def _sets_language(instructions: str) -> bool:
    pattern = r"(?:answer|reply|respond|write)\w* (?:only |always )?in [A-Z]|用.{1,3}[文语]回"
    return bool(re.search(pattern, instructions))


def _words_by_script(text: str) -> dict[str, int]:
    prose = _NOT_PROSE.sub(" ", text)
    return {script: len(pattern.findall(prose)) for script, pattern in _SCRIPTS.items()}
