"""A proposed entry under `tasks`, and what each method must offer to get one."""

from dataclasses import dataclass, field
from typing import Protocol

from agentsynth.generate.asking import Dialogue
from agentsynth.generate.placeholders import field_of
from agentsynth.generate.plans import Plan, Source
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.similarity import TOO_CLOSE
from agentsynth.records import Json
from agentsynth.scenario.spec import Case

SEARCH = "search_documents"  # the tool that questions about a document are given
TESTS = {"<": "is less than", ">": "is more than", "==": "is"}


@dataclass(frozen=True)
class Condition:
    """The writes are made only if a result that was read before them passes a test."""

    result: str
    test: str
    slot: str  # that holds what it is compared with

    def __str__(self) -> str:
        return f"{field_of(self.result).replace('_', ' ')} {TESTS[self.test]} {{{self.slot}}}"


@dataclass(frozen=True)
class Gist:
    """What a reader of the request alone should arrive at."""

    plan: Plan
    condition: Condition | None = None
    writes: int | None = None  # calls that must change the state on every draw


@dataclass
class Origin:
    variant: str = ""  # of the method, such as `join`
    parents: tuple[str, ...] = ()  # tasks
    details: Json = field(default_factory=dict)  # for the lineage
    modes: tuple[str, ...] = ()  # built-in ones to try, besides the scenario's own
    novelty: float = TOO_CLOSE  # the ROUGE-L with any earlier request that it must stay under
    scripted_personas: bool = True  # off where the request is in a persona's words already


@dataclass
class Candidate:
    name: str
    origin: Origin
    request: str  # with placeholders
    entry: Json
    texts: list[str]  # all that the model wrote for people to read
    made_from: str  # a text whose words it may repeat
    gist: Gist | None
    source: Source | None = None
    modes: tuple[str, ...] = ()  # built-in ones that are set up for it
    cases: list[Case] = field(default_factory=list)


class Proposal(Protocol):
    origin: Origin

    async def write(self) -> Candidate:
        """Raises Refusal. After `refuse`, this asks for a repair."""

    def refuse(self, refusal: Refusal) -> None: ...

    @property
    def answers(self) -> list[str]:
        """What the model wrote last."""


@dataclass
class OneDialogue:
    """The base of a Proposal that puts a single question to the model."""

    dialogue: Dialogue

    @property
    def answers(self) -> list[str]:
        return [self.dialogue.last]

    def refuse(self, refusal: Refusal) -> None:
        self.dialogue.refuse(refusal)


def with_candidates(data: Json, candidates: list[Candidate]) -> Json:
    """The scenario's data with these tasks added. A mode set up for a parent holds for a child."""
    modes = {name: list(map(dict, each)) for name, each in data.get("failure_modes", {}).items()}
    for new in candidates:
        for setup in (setup for setups in modes.values() for setup in setups):
            if not set(setup.get("tasks") or ()).isdisjoint(new.origin.parents):
                setup["tasks"] = [*setup["tasks"], new.name]
    for name in dict.fromkeys(name for new in candidates for name in new.modes):
        tasks = [new.name for new in candidates if name in new.modes]
        modes.setdefault(name, []).append({"tasks": tasks})
    cases = [case.model_dump(exclude_defaults=True) for new in candidates for case in new.cases]
    tasks = data.get("tasks", {}) | {new.name: new.entry for new in candidates}
    return data | {"tasks": tasks, "failure_modes": modes, "cases": cases}
