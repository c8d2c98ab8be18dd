"""Paraphrase: a seed's request in the words of another persona, or in the style of real users."""

from dataclasses import dataclass
from itertools import islice
from random import Random

from agentsynth.errors import BadInput
from agentsynth.gate.evaluation import read_items
from agentsynth.generate.asking import TEXT, Dialogue, prompt, record_of
from agentsynth.generate.bench import Bench
from agentsynth.generate.candidates import Candidate, Gist, OneDialogue, Origin, Proposal
from agentsynth.generate.methods.base import Material, Method
from agentsynth.generate.placeholders import as_template, mentioned, own_words
from agentsynth.generate.prose import LANGUAGES, invented_value, require, vet
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.seeds import Seed, Wording
from agentsynth.generate.writing import NO_VALUES
from agentsynth.records import Json
from agentsynth.scenario.document import Document
from agentsynth.text.slots import language_of
from agentsynth.text.words import words

PERSONAS = (
    "someone typing on a phone, in lower case and few words",
    "an older person who writes formally",
    "someone who is annoyed, and blunt",
    "someone who apologises and hedges",
    "a learner of the language, who keeps to simple words",
    "a busy professional who gives instructions",
    "a teenager who writes casually",
    "someone who first says why they are asking",
)
_STYLES_SHOWN, _LONGEST_STYLE = 4, 300
_REWRITING = f"""You rewrite a user's message to an agent in other words, as a given person would \
put it. It must ask for exactly the same thing, in the same language. {NO_VALUES}"""
_REWRITTEN = [
    (
        "As: someone in a hurry\nMessage: Could you move my booking {booking} to {day}?",
        {"request": "need {booking} switched to {day}, quick please"},
    )
]


class Paraphrase(Method):
    reads = "messages"

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._styles: list[str] = []
        if path := material.path:
            if not path.is_file():
                raise BadInput(f"--messages {path} is not a file. Check the path.")
            texts = [item.text for item in read_items(path) if item.is_question]
            self._styles = [t for t in texts if len(t) <= _LONGEST_STYLE and len(words(t)) > 1]
            if not self._styles:
                raise BadInput(f"{path} has no message of up to {_LONGEST_STYLE} characters.")

    async def prepare(self) -> None:
        self._seeds = [seed for seed in self.bench.seeds if seed.wordings]
        if not self._seeds:
            raise self.lacking("seed task with a wording to rewrite.")
        if self._styles:
            spoken = {each for each in LANGUAGES if self._some_styles(each, Random(0))}
            self._seeds = [seed for seed in self._seeds if seed.source.language in spoken]
            if not self._seeds:
                raise BadInput(
                    f"The messages in {self.material.path} are evaluation items, or in another"
                    " language than the tasks. Give other messages."
                )
        self._entries = Document(self.bench.scenario.path).data["tasks"]

    async def propose(self, number: int, name: str, rng: Random) -> Proposal:
        seed = self._seeds[number % len(self._seeds)]
        persona = rng.choice(PERSONAS)
        origin = Origin("persona", (seed.name,), {"persona": persona})
        if styles := self._some_styles(seed.source.language, rng):
            persona = "the people who wrote these, on other topics:\n- " + "\n- ".join(styles)
            origin = Origin(
                "messages", (seed.name,), {"messages": getattr(self.material.path, "name", "")}
            )
        origin.scripted_personas = False
        wording = rng.choice(seed.wordings)
        opening = prompt(_REWRITING, _REWRITTEN, f"As: {persona}\nMessage: {wording.text}")
        dialogue = Dialogue(self.bench.asker, opening, record_of(request=TEXT), name)
        return _Rewrite(dialogue, self.bench, name, origin, seed, wording, self._entries[seed.name])

    def _some_styles(self, language: str, rng: Random) -> list[str]:
        drawn = rng.sample(self._styles, min(len(self._styles), 25 * _STYLES_SHOWN))
        fitting = (each for each in drawn if language_of(each) == language)
        allowed = (each for each in fitting if not self.material.off_limits.source_of(each))
        return [" ".join(each.split()) for each in islice(allowed, _STYLES_SHOWN)]


@dataclass
class _Rewrite(OneDialogue):
    bench: Bench
    name: str
    origin: Origin
    seed: Seed
    wording: Wording
    entry: Json

    async def write(self) -> Candidate:
        request, language = (await self.dialogue.texts())["request"], self.seed.source.language
        needed, original = mentioned(self.wording.text), own_words(self.wording.text)
        vet("request", request, needed, language, original)
        require("request", request, needed)
        if lost := invented_value(original, own_words(request)):
            raise Refusal("missing_value", f"The request must keep `{lost}`.")
        self.bench.require_new(request, self.origin.novelty)
        say = {language: [as_template(request, self.wording.expressions)]}
        entry, gist = self.entry | {"say": say}, Gist(self.seed.plan) if self.seed.plan else None
        return Candidate(self.name, self.origin, request, entry, [request], original, gist)
