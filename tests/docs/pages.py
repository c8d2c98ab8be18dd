"""The manual's pages, and the examples in them."""

import re
from dataclasses import dataclass

from tests.till import ROOT

PAGES = {page.stem: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)


@dataclass
class Block:
    language: str
    text: str

    @property
    def file(self):
        """A block that starts with a comment such as `# train.sh` is that file."""
        named = re.match(r"(?:#!.*\n)?# ([\w-]+\.(?:py|sh|yaml))\n", self.text)
        return named and named[1]

    @property
    def parts(self):
        """What can be left out by itself: a shell's commands, or else the whole block."""
        if self.language != "sh" or self.file:
            return [self.text]
        return re.sub(r" *\\\n *", " ", self.text).splitlines()


def blocks(name):
    return [Block(language, text) for _, language, text in FENCE.findall(PAGES[name].read_text())]
