"""Checks that need no model. Each message is read once, however many samples hold it."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from jsonschema.exceptions import UnknownType
from pydantic_core import to_json
from referencing.exceptions import Unresolvable

from agentsynth.gate import leaks
from agentsynth.gate.grounding import ungrounded_id
from agentsynth.gate.settings import RulesSettings
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, excerpt
from agentsynth.gate.texts import ContextCache, full_text
from agentsynth.records import Call, Json, Trajectory, Turn
from agentsynth.text.language import answers_in_another_script
from agentsynth.text.markup import call_written_as_text
from agentsynth.text.schemas import ToolSchemas

# Prose and code compress to about a third; only a loop compresses to under this.
LOOP_RATIO = 0.06
LOOP_LENGTH = 600
# What validating against a schema that is itself wrong can raise.
_BROKEN_SCHEMA = (UnknownType, Unresolvable, TypeError, AttributeError, re.error, RecursionError)


@dataclass(frozen=True, slots=True)
class _Context:
    text: str
    schemas: ToolSchemas | None
    declared: dict[str, Json]  # by tool, the only arguments that it takes
    defects: list[Defect]

    @classmethod
    def of(cls, trajectory: Trajectory) -> "_Context":
        text = f"{trajectory.system}\n{to_json(trajectory.tools).decode()}"
        defects = [
            Defect(defect.reason, f"the system text or the tools: {defect.evidence}")
            for defect in (leaks.secret(text), leaks.template_token(text))
            # A simulated user's stop marker may well be explained there.
            if defect and not defect.evidence.endswith("###")
        ]
        schemas = ToolSchemas(trajectory.tools) if trajectory.tools else None
        return cls(text, schemas, dict(_declared_arguments(trajectory.tools)), defects)


class Rules(Stage):
    name = "rules"

    def __init__(self, settings: RulesSettings) -> None:
        self._settings = settings
        self._contexts = ContextCache(_Context.of)
        self.calls_without_schema = 0

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        for candidates in batch:
            yield from self._check(candidates.trajectory, set(candidates.turns))

    def notes(self) -> Iterator[str]:
        if self.calls_without_schema:
            yield (
                f"{self.calls_without_schema:,} calls were not checked against a schema, since"
                " their tools have no valid one. Supply schemas with --tools."
            )

    def _check(self, trajectory: Trajectory, targets: set[int]) -> Iterator[Verdict]:
        context = self._contexts.get(trajectory)
        spoiled = self._first(iter(context.defects))  # once set, it is in every later sample
        sources = [context.text]  # what the assistant was told, as opposed to what it said
        asked: list[str] = []
        unanswered: list[Call] = []
        length = len(context.text)
        for index, turn in enumerate(trajectory.turns[: max(targets, default=-1) + 1]):
            text = full_text(turn)
            length += len(text)
            if not spoiled and (
                defect := self._first(self._spoilers(turn, text, length, unanswered))
            ):
                spoiled = Defect(defect.reason, f"turn {index}: {defect.evidence}")
            if index in targets:
                defect = spoiled or self._first(self._defects(turn, context, sources, asked))
                if defect:
                    yield f"{trajectory.id}:{index}", defect
            if turn.role != "assistant":
                sources.append(text)
            if turn.role == "user" and turn.author != "harness":
                asked.append(text)

    def _first(self, defects: Iterator[Defect | None]) -> Defect | None:
        return next((d for d in defects if d and d.reason not in self._settings.allow), None)

    def _spoilers(
        self, turn: Turn, text: str, length: int, unanswered: list[Call]
    ) -> Iterator[Defect | None]:
        """What makes a sample unfit even as context."""
        yield _pair(turn, unanswered)
        if length > self._settings.max_characters:
            limit = self._settings.max_characters
            yield Defect("too_long", f"{length:,} characters; rules.max_characters is {limit:,}")
        yield leaks.secret(text)
        yield leaks.template_token(text)

    def _defects(
        self, turn: Turn, context: _Context, sources: list[str], asked: list[str]
    ) -> Iterator[Defect | None]:
        """What makes a turn unfit as a target."""
        for call in turn.calls:
            yield self._invalid(call, context)
        if written := call_written_as_text(turn.content):
            yield Defect("call_as_text", excerpt(written))
        yield leaks.stray_tag(turn.content)
        yield _loop(turn.content) or _loop(turn.reasoning)
        if answers_in_another_script(turn.content, asked, sources[0]):
            yield Defect(
                "wrong_language", f"{excerpt(asked[-1], 60)} → {excerpt(turn.content, 90)}"
            )
        if value := ungrounded_id(turn, sources):
            yield Defect("ungrounded_id", f"{value} is in no earlier message or result")

    def _invalid(self, call: Call, context: _Context) -> Defect | None:
        schemas, declared = context.schemas, context.declared
        try:
            problem = schemas.problem(call) if schemas else None
        except _BROKEN_SCHEMA:
            schemas = problem = None
        self.calls_without_schema += schemas is None
        if not problem and (
            invented := call.arguments.keys() - declared.get(call.name, call.arguments)
        ):
            problem = f"the tool has no argument {min(invented)!r}"
        return Defect("invalid_call", excerpt(f"{call.name}: {problem}")) if problem else None


def _declared_arguments(tools: list[Json]) -> Iterator[tuple[str, Json]]:
    """JSON Schema allows any other argument by default, but a real tool does not."""
    for tool in tools:
        schema = tool["function"].get("parameters") or {}
        is_open = schema.keys() & {
            "additionalProperties",
            "patternProperties",
            "allOf",
            "anyOf",
            "oneOf",
            "$ref",
        }
        if schema.get("properties") and isinstance(schema["properties"], dict) and not is_open:
            yield tool["function"]["name"], schema["properties"]


def _pair(turn: Turn, unanswered: list[Call]) -> Defect | None:
    """Tick off the call that `turn` answers, or start waiting for the results of its own."""
    if turn.role == "tool":
        call = next((call for call in unanswered if call.id == turn.call_id), None)
        if call is None:
            return Defect("unpaired_call", "a result that answers no call")
        unanswered.remove(call)
        return None
    missing = unanswered[0] if unanswered else None
    unanswered[:] = turn.calls
    if missing is None:
        return None
    return Defect("unpaired_call", f"the call to {missing.name} before has no result")


def _loop(text: str) -> Defect | None:
    if len(text) >= LOOP_LENGTH:
        ending = text[-4 * LOOP_LENGTH :].encode()
        if len(zlib.compress(ending, 1)) < LOOP_RATIO * len(ending) + 30:
            return Defect("repetition", excerpt(text[-160:]))
    return None
