"""Values for tasks that have no seed: from the state's tables, or from what the tools list."""

import json
from datetime import timedelta

from agentsynth.generate.placeholders import NAME, field_of
from agentsynth.generate.plans import Source, barred_tools
from agentsynth.generate.runner import Runner
from agentsynth.generate.toolkit import STAND_IN
from agentsynth.records import Json
from agentsynth.sandbox import CodeBroken
from agentsynth.scenario import Scenario
from agentsynth.scenario.spec import SlotSpec
from agentsynth.text.slots import SlotType
from agentsynth.text.values import names_an_id

_MONEY = ("amount", "price", "total", "balance", "fee", "fine", "cost")
_NUMBERS = [2, 3, 4, 5, 7, 10, 12, 14]
_MOST_CHOICES = 50
_COLUMNS = """SELECT json_group_array(json_array(t.name, c.name)) AS columns
FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"""


def is_money(name: str) -> bool:
    return name.rpartition("_")[2] in _MONEY


async def sources_in_state(runner: Runner) -> list[Source]:
    """One for each table that holds what a tool takes. Numbers and dates are chosen here."""
    scenario = runner.scenario
    stand_in = scenario.templates[STAND_IN]
    rules = stand_in.obligations, barred_tools(scenario, stand_in)
    parameters = {
        name: schema
        for tool in scenario.schemas.values()
        for name, schema in tool["parameters"].get("properties", {}).items()
        if NAME.fullmatch(name)
    }
    offered = {
        name: _slot(name, schema, choices)
        for name, schema in parameters.items()
        if (choices := _choices(name, schema, scenario))
    }

    def source(name: str, slots: dict[str, SlotSpec], sql: str | None) -> Source:
        draw: Json = {"hook": None, "sql": sql, "choices": {}}
        entry = {"draw": {"sql": sql}} if sql else {}
        return Source(name, "en", slots, entry, draw, None, *rules).with_choices(offered)

    sources, wanted = [], [name for name in parameters if name not in offered]
    for table, columns in (await _tables(runner)).items():
        matches = {p: c for p in wanted for c in columns if _holds(table, c, p)}
        if matches:
            picked = ", ".join(f'"{column}" AS "{name}"' for name, column in matches.items())
            present = " AND ".join(f'"{column}" IS NOT NULL' for column in matches.values())
            slots = {name: _slot(name, parameters[name], None) for name in matches}
            sources.append(source(table, slots, f'SELECT {picked} FROM "{table}" WHERE {present}'))
    if sources:
        return sources
    bare = source("tools", {}, None)
    listed = await _listed_by_tools(runner, bare, wanted)
    return [bare.with_choices({n: _slot(n, parameters[n], found) for n, found in listed.items()})]


def _holds(table: str, column: str, parameter: str) -> bool:
    """`loans.id` holds `loan_id`, as does any column of that name."""
    owner = parameter.removesuffix(f"_{column}")
    return column == parameter or (owner != parameter and owner.rstrip("y") in table)


async def _tables(runner: Runner) -> dict[str, list[str]]:
    plan = {"sql": _COLUMNS, "choices": {}}
    try:
        async with runner.pool.session("tables") as session:
            row = await session.ask("draw", plan=plan, dice="tables", language="en")
    except CodeBroken:  # the state is not a database
        return {}
    tables: dict[str, list[str]] = {}
    for table, column in json.loads(row["columns"]):
        if NAME.fullmatch(table) and NAME.fullmatch(column):
            tables.setdefault(table, []).append(column)
    return tables


async def _listed_by_tools(runner: Runner, source: Source, wanted: list[str]) -> Json:
    """Values in the results of reads that need no argument."""
    found: Json = {}
    for tool, trace in (await runner.survey(source, "listing")).items():
        for name, value in trace.fit_to_tell().items() if trace.first_write is None else ():
            for parameter in (p for p in wanted if _holds(tool, field_of(name), p)):
                column = value.value if isinstance(value.value, list) else [value.value]
                found.setdefault(parameter, column[:_MOST_CHOICES])
    return found


def _choices(name: str, schema: Json, scenario: Scenario) -> list[object] | None:
    if "enum" in schema or names_an_id(name):
        return None
    if schema.get("type") in ("integer", "number"):
        return [n for n in _NUMBERS if schema.get("minimum", n) <= n <= schema.get("maximum", n)]
    if _type(name, schema) == "date":
        return [(scenario.spec.now + timedelta(days)).date().isoformat() for days in _NUMBERS]
    return None


def _slot(name: str, schema: Json, choices: list[object] | None) -> SlotSpec:
    return SlotSpec(type=_type(name, schema), choices=choices)


def _type(name: str, schema: Json) -> SlotType:
    if names_an_id(name):
        return "id"
    if schema.get("type") in ("integer", "number"):
        return "money" if is_money(name) else "number"
    ending = name.rpartition("_")[2]
    return "date" if ending in ("date", "day") else "email" if ending == "email" else "text"
