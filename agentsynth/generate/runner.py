"""Executing a plan's calls in the sandbox, on values that are drawn for it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from agentsynth.generate.placeholders import (
    Values,
    field_of,
    filled,
    listed,
    mentioned,
    result_values,
    slot_value,
)
from agentsynth.generate.plans import MOST_CALLS, Planned, Ran, Source, Trace, result_name
from agentsynth.generate.refusal import Refusal
from agentsynth.records import Call
from agentsynth.sandbox import CodeBroken, EpisodeDied, Pool, Session
from agentsynth.scenario import Scenario
from agentsynth.text.markup import json_or_text
from agentsynth.text.schemas import ToolSchemas

_DRAWS = 6  # that a tool may refuse before the plan is at fault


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
        *first, last = (f"{seed}/{attempt}" for attempt in range(_DRAWS))
        for dice in first:
            try:
                return await self._run(source, calls, dice, Random(seed))
            except Refusal as refusal:
                if refusal.reason != "call_failed":
                    raise
        return await self._run(source, calls, last, Random(seed))

    async def survey(self, source: Source, seed: str) -> dict[str, Trace]:
        """The tools that run on this source's values alone, and what they return."""
        found = {}
        for tool in self.scenario.schemas:
            with suppress(Refusal):
                found[tool] = await self.run(source, [Planned(tool=tool, args={})], seed)
        return found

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
                if not (
                    options := fitting or parameters.get("properties", {}).get(name, {}).get("enum")
                ):
                    raise Refusal("bad_call", f"{call.tool} needs `{name}`.")
                chosen[name] = rng.choice(options)
        return Planned(tool=call.tool, args=chosen | call.args)
