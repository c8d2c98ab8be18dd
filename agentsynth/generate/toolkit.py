"""Starting from tools alone: a scenario without tasks, and sources of values in its state."""

import ast
import json
import re
from datetime import timedelta
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.generate.placeholders import NAME, field_of
from agentsynth.generate.plans import Planned, Runner, Source, barred_tools
from agentsynth.generate.refusal import Refusal
from agentsynth.mine.copying import as_yaml
from agentsynth.records import Json
from agentsynth.sandbox import CodeBroken
from agentsynth.scenario import Scenario
from agentsynth.scenario.document import Document, read_text
from agentsynth.scenario.loading import read_scenario
from agentsynth.scenario.spec import SlotSpec
from agentsynth.text.slots import SlotType
from agentsynth.text.values import names_an_id

STAND_IN = "stand-in"  # a task that is never drawn: a scenario cannot be read without one
_MONEY = ("amount", "price", "total", "balance", "fee", "fine", "cost")
_NUMBERS = [2, 3, 4, 5, 7, 10, 12, 14]
_MOST_CHOICES = 50
_COLUMNS = """SELECT json_group_array(json_array(t.name, c.name)) AS columns
FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"""


def load_toolkit(path: Path, scratch: Path, sandbox: str | None) -> Scenario:
    """A Python file, or a scenario file that may lack `tasks`."""
    if path.suffix.lower() == ".py":
        name = re.sub(r"[^\w-]", "_", path.stem, flags=re.ASCII)
        data, path = _scenario_for(path), scratch / f"{name}.yaml"
        path.write_text(as_yaml(data), "utf-8")
    document = Document(path)
    if isinstance(document.data, dict):
        document.data["tasks"] = with_stand_in(document.data)["tasks"]
    scenario = read_scenario(document, sandbox)
    if document.problems or not scenario:
        raise BadInput("\n".join(dict.fromkeys(document.problems)))
    return scenario


def with_stand_in(data: Json) -> Json:
    tasks = data.get("tasks") or {}
    stand_in = {STAND_IN: {"say": "-", "solution": [{"reply": "-"}]}}
    return data | {"tasks": tasks | stand_in if isinstance(tasks, dict) else tasks}


def _scenario_for(toolkit: Path) -> Json:
    """A function that creates tables is the `setup`. Other states need a file to name them."""
    try:
        module = ast.parse(read_text(toolkit))
    except SyntaxError as error:
        raise BadInput(f"{toolkit}:{error.lineno}: {error.msg}.") from None
    functions = (node for node in module.body if isinstance(node, ast.FunctionDef))
    setups = [
        function.name
        for function in functions
        if "CREATE TABLE" in ast.unparse(function).upper()
        and {each.arg for each in function.args.args} <= {"db", "rng"}
    ]
    return {"tools": str(toolkit.resolve())} | ({"state": {"setup": setups[0]}} if setups else {})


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
    for tool in runner.scenario.schemas:
        try:
            trace = await runner.run(source, [Planned(tool=tool, args={})], "listing")
        except Refusal:
            continue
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
