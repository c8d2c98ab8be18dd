"""Colours, and turning strings into styled lines. No string is ever read as markup."""

import re

from rich.cells import cell_len, chop_cells
from rich.text import Text

from agentsynth.text.printable import printable

BACKGROUND, SURFACE, SELECTED = "#14161c", "#1f232d", "#272d3b"
PLAIN, MUTED, FAINT = "#d5d9e2", "#8b93a7", "#3a4152"
GREEN, RED, YELLOW = "#7ec98f", "#f07a85", "#e5c07b"
BLUE, CYAN, VIOLET = "#7aa7f7", "#6cc7d4", "#c59af0"
OUTCOME_COLOURS = {"passed": GREEN, "failed": RED, "errored": YELLOW, "unverified": BLUE}
VERDICT_SIGNS = {"accept": ("✓", GREEN), "reject": ("✗", RED)}

# A word with the spaces after it. Chinese may break after any character.
_WORD = re.compile(r"[^ \u2e80-\uffef]+ *|. *")
_SEPARATORS = re.compile("\r\n|[\u2028\u2029]")


def text(content: str, style: str = "") -> Text:
    return Text(printable(_SEPARATORS.sub("\n", content)).expandtabs(4), style, end="")


def line(*parts: str | tuple[str, str]) -> Text:
    """One line, from plain strings and (string, style) pairs."""
    joined = Text(end="")
    for part in parts:
        content, style = (part, "") if isinstance(part, str) else part
        joined.append(printable(re.sub(r"\r\n|[\n\t\u2028\u2029]", " ", content)), style)
    return joined


def fit(content: Text, width: int) -> Text:
    """Exactly `width` cells wide."""
    fitted = content.copy()
    fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return fitted


def wrap(content: Text, width: int) -> list[Text]:
    width = max(width, 2)
    breaks, position = [], 0
    for paragraph in content.plain.split("\n"):
        used = 0
        for word in _WORD.findall(paragraph):
            for piece in chop_cells(word, width) if cell_len(word.rstrip()) > width else [word]:
                if used and used + cell_len(piece.rstrip()) > width:
                    breaks.append(position)
                    used = 0
                used += cell_len(piece)
                position += len(piece)
        position += 1
        breaks.append(position)
    lines = list(content.divide(breaks[:-1]))
    for each in lines:
        each.rstrip()
    return lines


def indent(lines: list[Text], margin: Text) -> list[Text]:
    return [Text.assemble(margin, each, end="") for each in lines]


def bar(share: float, width: int, colour: str) -> tuple[tuple[str, str], tuple[str, str]]:
    filled = round(share * width)
    return ("━" * filled, colour), ("━" * (width - filled), FAINT)
