"""Questions that a document answers. The agent finds the passage by search, and quotes it."""

import json
import re
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from agentsynth.errors import BadInput
from agentsynth.generate.asking import TEXT, Dialogue, prompt, record_of
from agentsynth.generate.bench import Bench
from agentsynth.generate.candidates import SEARCH, Candidate, OneDialogue, Origin
from agentsynth.generate.methods.base import Material
from agentsynth.generate.placeholders import literal
from agentsynth.generate.prose import vet
from agentsynth.generate.refusal import Refusal
from agentsynth.records import Json
from agentsynth.scenario.document import read_text
from agentsynth.text.markup import json_or_text
from agentsynth.text.slots import language_of
from agentsynth.text.values import states
from agentsynth.text.words import topics, words

MAX_BYTES = 2 << 20
_SHORTEST = 6  # words of a passage
_LONGEST_ANSWER = {"en": 4, "zh": 8}  # words, all of which an agent must then repeat
_LONGEST = 800  # characters of a passage
_SENTENCE_END = re.compile(r"(?<=[.!?])(?= [^a-z\d])|(?<=[。！？])")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n.*?\n\1$", re.DOTALL | re.MULTILINE)
_ASKING = """You are shown a passage of a document. Write a `question` about one fact in it, in \
its language, and the `answer`: one to three words copied from the passage."""
_ASKED = [
    (
        "Parking: Guests may park behind the hotel. A space costs $9 a night.",
        {"question": "How much is parking for a night?", "answer": "$9"},
    ),
    (
        "Meals: Breakfast is served in the conservatory.",
        {"question": "Where do I go for breakfast?", "answer": "conservatory"},
    ),
]


@dataclass(frozen=True)
class Passage:
    heading: str
    body: str
    place: str

    def __str__(self) -> str:
        return f"{self.heading}: {self.body}" if self.heading else self.body


def read_passages(material: Material) -> list[Passage]:
    """The paragraphs and list items of a text or Markdown file, each under its heading."""
    path = material.path
    if not (path and path.is_file()):
        raise BadInput(f"--document {path} is not a file. Name a text or Markdown file.")
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path} is over {MAX_BYTES >> 20} MB. Split it.")
    if "\0" in (text := read_text(path)):
        raise BadInput(f"{path} is not UTF-8 text. Save it as plain text or Markdown, in UTF-8.")
    passages: list[Passage] = []
    heading = ""
    parser = MarkdownIt().enable("table")
    if path.suffix.lower() not in (".md", ".markdown"):
        parser.disable("code")  # in plain text, prose is indented too
    for opening, token in pairwise(parser.parse(_FRONT_MATTER.sub("", text))):
        block = " ".join(token.content.split())
        if opening.type == "heading_open":
            heading = block
        elif opening.type == "paragraph_open" and len(words(block)) >= _SHORTEST:
            for body in _pieces(block):
                passages.append(Passage(heading, body, f"{path.name}, passage {len(passages) + 1}"))
    kept = [each for each in passages if not material.off_limits.source_of(each.body)]
    if left_out := len(passages) - len(kept):
        material.notes.append(f"{left_out:,} passages are left out: they hold evaluation items.")
    if not kept:
        raise BadInput(" ".join([f"{path} has no passage of prose to ask about.", *material.notes]))
    return kept


def _pieces(paragraph: str) -> list[str]:
    pieces = [""]
    for sentence in _SENTENCE_END.split(paragraph):
        if len(pieces[-1] + sentence) > _LONGEST:
            pieces.append("")
        pieces[-1] += sentence
    return [piece.strip() for piece in pieces if piece]


def with_search(data: Json, home: Path, passages: list[Passage]) -> Json:
    folder = home / "documents"
    (folder / "state").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("document_search.py"), folder)
    texts = json.dumps(list(map(str, passages)), ensure_ascii=False, indent=0)
    (folder / "state" / "documents.json").write_text(texts, "utf-8")
    state = data.get("state", {})
    return data | {
        "tools": [*data["tools"], {"file": "documents/document_search.py"}],
        "state": state | {"fixture": [*state.get("fixture", ()), "documents/state"]},
    }


def _sentence_for(question: str, answer: str, passage: Passage) -> str:
    """The one that holds the answer and is most about the question. Two may hold the same price."""
    sentences = _SENTENCE_END.split(passage.body)
    shared = {each.strip(): len(topics(each) & topics(question)) for each in sentences}
    holders = [each for each in shared if words(answer) and states(each, answer)]
    if not holders or len(words(answer)) > _LONGEST_ANSWER[language_of(passage.body)]:
        advice = "The answer must be one to three words, copied exactly from the passage."
        raise Refusal("invented_value", advice)
    best = [each for each in holders if shared[each] == max(shared.values())]
    if len(best) != 1:
        raise Refusal("off_target", "Ask about one sentence, in its words, and answer from it.")
    return best[0]


class Question(OneDialogue):
    def __init__(self, bench: Bench, name: str, passage: Passage) -> None:
        self._bench, self._name, self._passage = bench, name, passage
        self.origin = Origin("document", details={"passage": passage.place})
        schema = record_of(question=TEXT, answer=TEXT)
        super().__init__(Dialogue(bench.asker, prompt(_ASKING, _ASKED, str(passage)), schema, name))

    async def write(self) -> Candidate:
        written, passage = await self.dialogue.texts(), self._passage
        question, answer = written["question"], written["answer"].strip(".。")
        language = language_of(passage.body)
        vet("question", question, (), language, str(passage))
        reply = _sentence_for(question, answer, passage)
        if states(question, answer):
            raise Refusal("pointless", "The question must not give its answer away.")
        self._bench.require_new(question, self.origin.novelty)
        query = question.rstrip("?？")
        async with self._bench.runner.pool.session(self._name) as session:
            found = await session.call(SEARCH, {"query": query})
        if str(passage) not in json_or_text(found.text):
            raise Refusal("call_failed", "A search does not find the passage. Use its key words.")
        entry = {
            "say": {language: [literal(question)]},
            "solution": [
                {"call": SEARCH, "args": {"query": literal(query)}},
                {"reply": {language: [literal(reply)]}, "says": [literal(answer)]},
            ],
        }
        return Candidate(self._name, self.origin, question, entry, [question], str(passage), None)
