"""A comparison as Markdown, for a CI job's summary or a comment on a pull request."""

import re
from collections.abc import Iterable

from agentsynth.regress import wording
from agentsynth.regress.comparison import Comparison
from agentsynth.text.printable import printable


def as_markdown(result: Comparison | Exception) -> str:
    if isinstance(result, Exception):
        return f"## No verdict\n\n{_verbatim(str(result))}\n"
    rule = ["---", *["--:"] * (len(wording.COLUMNS) - 2), "---"]
    rows = (map(_inline, wording.row(result, group)) for group in result.groups)
    blocks = [
        f"## {_inline(wording.headline(result))}",
        "\n".join(map(_row, [wording.COLUMNS, rule, *rows])),
    ]
    for finding, failure in wording.failures(result):
        blocks.append(_verbatim(f"{finding}\n\n{wording.transcript(failure) if failure else ''}"))
    # A remark with a list quotes users and servers, where even a bare URL would become a link.
    blocks += (
        _verbatim(each) if "\n" in each else _inline(each) for each in wording.remarks(result)
    )
    return "\n\n".join(blocks) + "\n"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _inline(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&#@$]", r"\\\g<0>", " ".join(printable(text).split()))


def _verbatim(text: str) -> str:
    """In a fence longer than any that the text holds, so that it cannot be closed from inside."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text).rstrip()}\n{fence}"
