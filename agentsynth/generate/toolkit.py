"""Starting from tools alone: reading a Python file, or a scenario without tasks."""

import ast
import re
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.records import Json
from agentsynth.scenario import Scenario
from agentsynth.scenario.document import Document, read_text
from agentsynth.scenario.dumping import as_yaml
from agentsynth.scenario.loading import read_scenario

STAND_IN = "stand-in"  # a task that is never drawn: a scenario cannot be read without one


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
        raise BadInput(f"{toolkit}:{error.lineno or 1}: {error.msg}.") from None
    functions = (node for node in module.body if isinstance(node, ast.FunctionDef))
    setups = [
        function.name
        for function in functions
        if "CREATE TABLE" in ast.unparse(function).upper()
        and {each.arg for each in function.args.args} <= {"db", "rng"}
    ]
    return {"tools": str(toolkit.resolve())} | ({"state": {"setup": setups[0]}} if setups else {})
