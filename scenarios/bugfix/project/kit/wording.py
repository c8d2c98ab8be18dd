"""Tidying text for display."""

import re


def slugify(title: str) -> str:
    """The runs of ASCII letters and digits, in lower case, joined by hyphens."""
    words = re.findall("[a-z0-9]+", title.lower())
    return "-".join(words)


def truncate(text: str, width: int) -> str:
    """The text if it fits in `width` (3 or more), else cut to exactly that, ending in "..."."""
    if len(text) <= width:
        return text
    return text[: width - 3] + "..."


def initials(name: str) -> str:
    """The first letter of every word, in upper case, with nothing between them."""
    return "".join(word[0] for word in name.split()).upper()
