"""Planting bugs in the project, and the hidden tests that judge a fix."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import Any

from bugfix_cases import BUGS, CASES

Slots = dict[str, Any]
Bug = tuple[str, str, str]

VISIBLE = 2  # cases of each function
STUB = "raise NotImplementedError"
_ELAPSED_SECONDS = 60  # for code that waits, and so never uses up its processor time


def _run(source: str, call: str) -> Any:
    names: dict[str, Any] = {}
    exec(source, names)
    return eval(call, names)


def _calls(function: str) -> list[str]:
    return [f"{function}({arguments})" for arguments in CASES[function]]


def write_tests(db: dict[str, Any]) -> None:
    """Note what the sound code answers. No tool takes `db`, so the agent cannot see that."""
    db.update(homes={}, answers={})
    Path("tests").mkdir()
    Path("tests/__init__.py").touch()
    for path in sorted(Path("kit").glob("*.py")):
        source = path.read_text()
        for function in re.findall(r"^def (\w+)", source, re.MULTILINE):
            db["homes"][function] = str(path)
            db["answers"] |= {call: _run(source, call) for call in _calls(function)}
        _write_test_file(db, path)


def _write_test_file(db: dict[str, Any], module: Path, untested: str = "") -> None:
    functions = [name for name, home in db["homes"].items() if home == str(module)]
    text = f"import unittest\n\nfrom kit.{module.stem} import {', '.join(sorted(functions))}\n\n\n"
    text += f"class {module.stem.title()}Test(unittest.TestCase):"
    for function in functions:
        calls = _calls(function)[:VISIBLE] if function != untested else []
        text += f"\n    def test_{function}(self):\n" * bool(calls)
        text += "".join(f"        self.assertEqual({c}, {db['answers'][c]!r})\n" for c in calls)
    Path(f"tests/test_{module.name}").write_text(text)


def _body(source: str, function: str) -> str:
    """The code after a function's docstring."""
    node = next(e for e in ast.parse(source).body if getattr(e, "name", "") == function)
    assert isinstance(node, ast.FunctionDef)
    return "\n".join(source.splitlines()[node.body[1].lineno - 1 : node.end_lineno]).strip()


def _describe(db: dict[str, Any], bug: Bug) -> Slots:
    function, right, wrong = bug
    path = db["homes"][function]
    lines = _body(Path(path).read_text(), function).splitlines()
    fixed = next(line.strip() for line in lines if right in line)
    broken = fixed.replace(right, wrong)
    return {"function": function, "path": path, "fixed": fixed, "broken": broken}


def _broken_source(bug: Slots) -> str:
    return Path(bug["path"]).read_text().replace(bug["fixed"], bug["broken"])


def pick_bug(db: dict[str, Any], rng: Random) -> Slots:
    return _describe(db, rng.choice(BUGS))


def pick_two_bugs(db: dict[str, Any], rng: Random) -> Slots:
    first = pick_bug(db, rng)
    others = [bug for bug in BUGS if db["homes"][bug[0]] != first["path"]]
    return first | {"second": _describe(db, rng.choice(others))}


def pick_report(db: dict[str, Any], rng: Random) -> Slots:
    bug = pick_bug(db, rng)
    results = {call: _run(_broken_source(bug), call) for call in _calls(bug["function"])}
    call = rng.choice([call for call in results if results[call] != db["answers"][call]])
    return bug | {"example": call, "got": repr(results[call]), "wanted": repr(db["answers"][call])}


def pick_stub(db: dict[str, Any], rng: Random) -> Slots:
    function = rng.choice(list(CASES))
    path = db["homes"][function]
    body = _body(Path(path).read_text(), function)
    return {"function": function, "path": path, "fixed": body, "broken": STUB}


def plant(slots: Slots) -> None:
    for bug in filter(None, [slots, slots.get("second")]):
        Path(bug["path"]).write_text(_broken_source(bug))


def plant_untested(db: dict[str, Any], slots: Slots) -> None:
    plant(slots)
    _write_test_file(db, Path(slots["path"]), untested=slots["function"])


def hidden_tests(db: dict[str, Any]) -> None:
    """The agent's code runs in a process of its own, which is never told the right answers."""
    calls = list(db["answers"])
    modules = sorted({Path(home).stem for home in db["homes"].values()})
    # Processor time, since a short limit on elapsed time would fail a right fix on a busy machine.
    script = "import resource\nresource.setrlimit(resource.RLIMIT_CPU, (10, 10))\n"
    script += "".join(f"from kit.{module} import *\n" for module in modules)
    script += f"print()\nprint([{', '.join(calls)}])"
    command = [sys.executable, "-B", "-c", script]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_ELAPSED_SECONDS)
    except subprocess.TimeoutExpired:
        raise AssertionError(f"the code timed out after {_ELAPSED_SECONDS} s") from None
    assert done.returncode == 0, f"the code crashes or never ends: {done.stderr.strip()[-200:]}"
    try:
        results = dict(zip(calls, ast.literal_eval(done.stdout.splitlines()[-1]), strict=True))
    except (IndexError, SyntaxError, TypeError, ValueError) as error:
        raise AssertionError(f"the code gives no usable results ({type(error).__name__})") from None
    for call, answer in db["answers"].items():
        assert results[call] == answer, f"{call} gives {results[call]!r}, not {answer!r}"
