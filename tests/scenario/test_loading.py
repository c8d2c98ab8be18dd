import json
import re
import textwrap

import jsonschema
import pytest

from agentsynth.errors import BadInput
from agentsynth.scenario import load_scenarios
from agentsynth.scenario.document import Document
from agentsynth.scenario.starter import SCHEMA_FILE, init, json_schema
from agentsynth.simulate import require_sound
from tests import till

SMALLEST = """\
tools: shell
tasks:
  greet:
    say: Create hello.txt holding the word hi.
    solution:
      - {call: bash, args: {command: echo hi > hello.txt}}
      - reply: I've created hello.txt.
"""
MANY_MISTAKES = """\
tools: till.py
state: {setup: stok}
limits: {turn: 3}
rules:
  - {before: refund, call: get_oder}
tasks:
  one:
    slots: {order: {type: id, choices: [a]}}
    say: Look at {{ ordr }}.
    solution:
      - {call: get_order, args: {id: "{{ order }}"}}
      - reply: "{{ order"
  two:
    slots: {amount: monye}
    say: Hello
    solution: [{reply: Hi}]
failure_modes:
  missing_inf: {slot: order}
  rate_limit: {tol: refund}
"""


def problems(path, text):
    path.write_text(text)
    with pytest.raises(BadInput) as refusal:
        load_scenarios(path)
    return str(refusal.value)


def test_every_mistake_is_reported_at_once_with_line_field_and_fix(tmp_path):
    path = till.write(tmp_path)
    path.write_text(MANY_MISTAKES)
    done = till.cli("simulate", tmp_path, cwd=tmp_path, env={"DOCKER_HOST": f"unix://{path}"})
    assert done.returncode == 2 and not (tmp_path / "runs").exists()
    found = re.findall(r"till.yaml:(\d+): (\S+): .*?(?:mean `(\w+)`\?)?$", done.stderr, re.M)
    assert sorted(found, key=lambda each: int(each[0])) == [
        ("2", "state.setup", "stock"),
        ("3", "limits.turn", "turns"),
        ("5", "rules[0].call", "get_order"),
        ("9", "tasks.one.say.en[0]", "order"),
        ("11", "tasks.one.solution[0].args.id", ""),
        ("12", "tasks.one.solution[1].reply.en[0]", ""),
        ("14", "tasks.two.slots.amount.type", "money"),
        ("18", "failure_modes.missing_inf", "missing_info"),
        ("19", "failure_modes.rate_limit.tol", "tool"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("say: Create hello.txt holding the word hi.", "say: {{ x }}", ":4: .*needs quotes"),
        ("    say:", "\tsay:", ":4: .*spaces, not tabs"),
        ("tasks:\n", "tools: shell\ntasks:\n", ":2: tools: is given twice"),
        ("tools: shell", "Tools: shell", "Did you mean `tools`"),
        ("tools: shell", "tools: gone.py", "there is no file"),
        ("tools: shell", "tools: shell\nsandbox: pyton", "Did you mean `python`"),
        ("tools: shell", "tools: shell\nsandbox: {isolation: process}", "cannot share"),
        ("tools: shell", "tools: shell\nsystem: policy.md", "looks like a file"),
        ("tools: shell", "tools: shell\nfailure_modes: [vague_number]", "fits no task.*money"),
        ("say: Create hello.txt holding the word hi.", "say: 创建文件", "needs a wording in zh"),
        ("      - reply: I've created hello.txt.\n", "", "must end with a `reply`"),
        (SMALLEST, "", "should be a mapping"),
        (SMALLEST, "a: " + "[" * 100_000, "nest"),
        (SMALLEST, "a: &a [*a]", "Check its aliases"),
    ],
)
def test_a_mistake_names_its_cause(tmp_path, old, new, message):
    assert re.search(message, problems(tmp_path / "s.yaml", SMALLEST.replace(old, new)))


def test_aliases_cannot_expand_without_bound(tmp_path):
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "aliases" in problems(tmp_path / "s.yaml", "\n".join(["l0: &l0 [x]", *levels]))


def test_scalars_mean_what_people_type(tmp_path):
    (path := tmp_path / "s.yaml").write_text("[10:30, 0042, no, 2026-03-02, 1.50, 7, True, '7']")
    assert Document(path).data == ["10:30", "0042", "no", "2026-03-02", 1.5, 7, True, "7"]


def test_a_file_saved_on_windows_is_the_same_scenario(tmp_path):
    (clean := tmp_path / "s.yaml").write_text(SMALLEST)
    (folder := tmp_path / "windows").mkdir()
    (folder / "s.YML").write_bytes(f"\n{SMALLEST}\n\n".replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_scenarios(folder)[0].fingerprint == load_scenarios(clean)[0].fingerprint


def test_the_smallest_scenario_runs(run, tmp_path):
    (path := tmp_path / "s.yaml").write_text(SMALLEST)
    assert run(path).samples.kept == 2


def test_templates_cannot_run_code_on_the_host(run, tmp_path):
    escape = f"{{{{ today.__class__.__init__.__globals__.os.mkdir('{tmp_path}/escaped') }}}}"
    (path := tmp_path / "s.yaml").write_text(SMALLEST.replace("the word hi", escape))
    with pytest.raises(BadInput, match="unsafe"):
        require_sound(run(path))
    assert not (tmp_path / "escaped").exists()


def test_schemas_come_from_signatures_without_running_the_file(tmp_path):
    toolkit = '''
        raise SystemExit("never on the host")
        Size = Literal["S", "M"]
        class Line(TypedDict):
            sku: str
            count: NotRequired[int]
        def order(db, lines: list[Line], size: Size, note: "str | None" = None, *,
                  rush: bool = False, tip: Annotated[float, "In dollars."] = 0):
            """Place an
            order.

            Args:
                size: How large,
                    roughly.
            """
        def _helper(x): ...
        def pick(db, rng): ...
    '''
    (tmp_path / "kit.py").write_text(textwrap.dedent(toolkit))
    (tmp_path / "s.yaml").write_text(SMALLEST.replace("shell", "[shell, kit.py]"))
    schemas = load_scenarios(tmp_path)[0].schemas
    assert list(schemas) == ["bash", "order"]
    assert schemas["order"]["description"] == "Place an order."
    assert schemas["order"]["parameters"]["required"] == ["lines", "size"]
    properties = schemas["order"]["parameters"]["properties"]
    assert properties.pop("lines")["items"]["required"] == ["sku"]
    assert properties == {
        "size": {"type": "string", "enum": ["S", "M"], "description": "How large, roughly."},
        "note": {"type": ["string", "null"]},
        "rush": {"type": "boolean", "default": False},
        "tip": {"type": "number", "description": "In dollars.", "default": 0},
    }


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def f(x): ...", "kit.py:1: f: `x` needs a type"),
        ("def f(x: date): ...", "`date` cannot arrive as JSON"),
        ("def f(:", "kit.py:1: invalid syntax"),
    ],
)
def test_a_function_that_cannot_be_a_tool(tmp_path, source, message):
    (tmp_path / "kit.py").write_text(source)
    assert message in problems(tmp_path / "s.yaml", SMALLEST.replace("shell", "[shell, kit.py]"))


def test_json_state_command_tools_and_a_folder_of_files(run, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/settings.yaml").write_text("colour: teal\n")
    (tmp_path / "db.json").write_text('{"walls": {"hall": {"colour": "white"}}}')
    paint = "def paint(db, wall: str, colour: str):\n  db['walls'][wall]['colour'] = colour\n"
    (tmp_path / "kit.py").write_text(paint)
    (tmp_path / "s.yaml").write_text("""
        tools:
          - kit.py
          - {name: read, command: 'cat -- "$file"', parameters: {file: A path.}}
        state: {fixture: [db.json, files]}
        tasks:
          paint:
            say: Paint the hall as settings.yaml says.
            solution:
              - {call: read, args: {file: settings.yaml}, as: text}
              - {call: paint, args: {wall: hall, colour: "{{ text.split()[1] }}"}}
              - reply: The hall has its new colour.
    """)
    (trajectory,) = till.trajectories(run(tmp_path).run)
    (change,) = trajectory.turns[4].changes
    assert (trajectory.outcome, change.key, change.after) == ("passed", "hall", {"colour": "teal"})


def test_the_published_schema_is_current_and_accepts_the_library():
    schema = json.loads((till.ROOT / "scenarios" / SCHEMA_FILE).read_text())
    assert schema == json_schema(), "regenerate it with `agentsynth init`"
    for scenario in load_scenarios(till.ROOT / "scenarios"):
        jsonschema.validate(Document(scenario.path).data, schema)


def test_init_leaves_existing_files_alone(tmp_path):
    written, _ = init(tmp_path)
    (tmp_path / "tools/shop.py").write_text("mine")
    assert init(tmp_path) == ([], written)
    assert (tmp_path / "tools/shop.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "edit", "problem"),
    [
        ({"say": "Refund ${{ amount }} on order {{ order }}."}, ("", ""), "with its currency"),
        ({"say": "Refund {{ amount }} on order {{ order }}{{ [none][0] }}."}, ("", ""), "is null"),
        ({}, ('{"refunded": amount}', '{"success": False}'), r"solution\[2\]: refund.*success"),
    ],
)
def test_slips_that_would_reach_the_samples_are_refused(run, tmp_path, change, edit, problem):
    path = till.write(tmp_path / "s", till.REFUND_TASK | change)
    (toolkit := path.parent / "till.py").write_text(toolkit.read_text().replace(*edit))
    with pytest.raises(BadInput, match=problem):
        require_sound(run(path))


@pytest.mark.parametrize("typed", ["tll.yaml", "till", "till.py"])
def test_a_near_miss_names_the_scenario_beside_it(tmp_path, typed):
    till.write(tmp_path)
    with pytest.raises(BadInput, match=r"Did you mean .*till\.yaml"):
        load_scenarios(tmp_path / typed)
