"""A task before it has a file: calls with placeholders for arguments, and executing them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from agentsynth.generate.placeholders import (
    Values,
    field_of,
    filled,
    listed,
    mentioned,
    result_values,
    slot_value,
)
from agentsynth.generate.refusal import Refusal
from agentsynth.records import Call, Change, Json, Obligation, Record
from agentsynth.sandbox import CodeBroken, EpisodeDied, Pool, Session
from agentsynth.scenario import Scenario, Template
from agentsynth.scenario.spec import SlotSpec
from agentsynth.text.markup import json_or_text
from agentsynth.text.schemas import ToolSchemas

MOST_CALLS = 12
_DRAWS = 6  # that a tool may refuse before the plan is at fault


class Planned(Record):
    tool: str
    args: Json


class Plan(Record):
    request: str
    calls: list[Planned]
    tell: list[str]  # placeholders for the results that the request asks to be told


@dataclass(frozen=True)
class Source:
    """Where a new task gets its values and its rules: from a seed task, or from the state."""

    name: str
    language: str
    slots: dict[str, SlotSpec]  # that a user can tell
    entry: Json  # what the new task's entry inherits
    draw: Json  # in the worker's terms, as is `prepare`
    prepare: Json | None
    obligations: list[Obligation]
    barred: frozenset[str]  # tools that its tasks may not call

    def with_choices(self, slots: dict[str, SlotSpec]) -> "Source":
        """Slots that have `choices` need no draw, so any task can borrow them."""
        taken = self.slots.keys() | self.entry.get("slots", {}).keys()
        new = {name: slot for name, slot in slots.items() if slot.choices and name not in taken}
        choices = self.draw["choices"] | {name: slot.choices for name, slot in new.items()}
        return replace(self, slots=self.slots | new, draw=self.draw | {"choices": choices})

    def rules(self, kind: str, tool: str) -> list[Obligation]:
        return [rule for rule in self.obligations if (rule.kind, rule.tool) == (kind, tool)]


@dataclass(frozen=True)
class Ran:
    call: Planned
    name: str  # of its result
    changes: tuple[Change, ...]
    values: Values


@dataclass
class Trace:
    """One execution. It has the calls that rules require first, whether planned or not."""

    slots: Values
    ran: list[Ran] = field(default_factory=list)

    @property
    def calls(self) -> list[Planned]:
        return [each.call for each in self.ran]

    @property
    def first_write(self) -> int | None:
        return next((at for at, each in enumerate(self.ran) if each.changes), None)

    def values(self, before: int | None = None) -> Values:
        return self.slots | {k: v for each in self.ran[:before] for k, v in each.values.items()}

    def fit_to_tell(self, before: int | None = None) -> Values:
        """Results that are short enough to say, and that no later call has outdated."""
        ran = self.ran[:before]
        return {
            name: value
            for at, each in enumerate(ran)
            for name, value in each.values.items()
            if value.can_be_told and not _outdated(field_of(name), value.value, ran[at + 1 :])
        }


def _outdated(column: str, value: Any, later: list[Ran]) -> bool:
    return any(
        (change.before or {}).get(column) == value != (change.after or {}).get(column, value)
        for each in later
        for change in each.changes
    )


def barred_tools(scenario: Scenario, own: Template) -> frozenset[str]:
    """A tool that some task must never call depends on the policy. Only its own draws are safe."""
    rules = (rule for each in scenario.templates.values() for rule in each.obligations)
    return frozenset(rule.tool for rule in rules if rule.kind == "never") - own.outline.calls


def result_name(tool: str, earlier: Iterable[str]) -> str:
    count = Counter(earlier)[tool]
    name = re.sub(r"\W|^(?=[^A-Za-z])", "x", tool.replace("-", "_"), flags=re.ASCII)
    return f"{name}_{count + 1}" if count else name


@dataclass
class Runner:
    scenario: Scenario
    pool: Pool
    money: set[str]  # the names of fields that are amounts
    feeds: dict[tuple[str, str], set[str]] = field(default_factory=dict)  # seen in seeds

    def __post_init__(self) -> None:
        self._schemas = ToolSchemas([{"function": s} for s in self.scenario.schemas.values()])

    def fitting(self, tool: str, argument: str, names: Iterable[str]) -> list[str]:
        """The values that an argument is known to take: in a seed, or going by their names."""
        seen = [name for name in names if name in self.feeds.get((tool, argument), ())]
        return seen or [name for name in names if argument in (field_of(name), f"{name}_id")]

    async def run(self, source: Source, calls: list[Planned], seed: str) -> Trace:
        """On the first draw that the tools accept. Arguments that are left out are chosen."""
        for attempt in range(_DRAWS):
            try:
                return await self._run(source, calls, f"{seed}/{attempt}", Random(seed))
            except Refusal as refusal:
                if refusal.reason != "call_failed" or attempt == _DRAWS - 1:
                    raise
        raise AssertionError

    async def _run(self, source: Source, calls: list[Planned], seed: str, rng: Random) -> Trace:
        try:
            async with self.pool.session(seed) as session:
                language = source.language
                drawn = await session.ask("draw", plan=source.draw, dice=seed, language=language)
                if source.prepare:
                    await session.ask(
                        "prepare", hook=source.prepare, slots=drawn, language=language
                    )
                trace = Trace({name: slot_value(name, drawn[name]) for name in source.slots})
                for call in calls:
                    await self._take(call, source, trace, session, rng, ())
        except (CodeBroken, EpisodeDied) as error:
            raise Refusal("call_failed", f"The calls broke the sandbox: {error}") from error
        return trace

    async def _take(
        self,
        call: Planned,
        source: Source,
        trace: Trace,
        session: Session,
        rng: Random,
        waiting: tuple[str, ...],
    ) -> None:
        if call.tool not in self.scenario.schemas or call.tool in source.barred:
            raise Refusal("bad_call", f"There is no tool `{call.tool}` to call here.")
        for rule in source.rules("before", call.tool):
            first = rule.names[0]
            if first not in waiting and not any(c.tool in rule.names for c in trace.calls):
                takes = self.scenario.schemas[first]["parameters"].get("properties", {})
                needed = Planned(
                    tool=first, args={k: v for k, v in call.args.items() if k in takes}
                )
                await self._take(needed, source, trace, session, rng, (*waiting, call.tool))
        values = trace.values()
        call = self._completed(call, values, rng)
        if unknown := [name for name in mentioned(call.args) if name not in values]:
            advice = f"{call.tool} cannot use {listed(unknown)}. It may use: {listed(values)}."
            raise Refusal("unknown_value", advice)
        for earlier in reversed(trace.ran):
            if earlier.call == call:
                return
            if earlier.changes:
                break
        if len(trace.ran) == MOST_CALLS:
            raise Refusal("bad_call", f"Use at most {MOST_CALLS} calls.")
        arguments = filled(call.args, values)
        if problem := self._schemas.problem(Call(id="", name=call.tool, arguments=arguments)):
            raise Refusal("bad_call", f"{call.tool}: {problem}")
        result = await session.call(call.tool, arguments)
        if result.error:
            raise Refusal("call_failed", f"{call.tool} answers: {result.text[:200]}")
        name = result_name(call.tool, (each.tool for each in trace.calls))
        name += "_result" * (name in trace.slots)
        found = result_values(name, json_or_text(result.text), self.money)
        trace.ran.append(Ran(call, name, result.changes, found))

    def _completed(self, call: Planned, values: Values, rng: Random) -> Planned:
        parameters = self.scenario.schemas[call.tool]["parameters"]
        chosen = {}
        for name in parameters.get("required", ()):
            if name not in call.args:
                fitting = [f"{{{each}}}" for each in self.fitting(call.tool, name, values)[:1]]
                if not (options := fitting or parameters["properties"][name].get("enum")):
                    raise Refusal("bad_call", f"{call.tool} needs `{name}`.")
                chosen[name] = rng.choice(options)
        return Planned(tool=call.tool, args=chosen | call.args)
