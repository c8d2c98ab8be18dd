import pickle
import sys

import pytest

from agentsynth.agent import Setup
from agentsynth.cli.mine import _agent_options
from agentsynth.errors import BadInput
from agentsynth.mine import mine
from agentsynth.models import Endpoint
from agentsynth.scenario import load_scenarios
from tests import till

MODEL = Endpoint(model="m", base_url="http://127.0.0.1:1/v1")
RULES = '''
import json, re

graph = object()

def build(tools):
    """Gives up at the first error."""
    async def agent(messages):
        order = re.search(r"410\\d", messages[-1]["content"])[0]
        found = await tools[0].ainvoke({"order_id": order})
        return f"It is {json.loads(found)['status']}." if "balance" in found else "No luck."
    return agent

def prompted(tools, system):
    return build(tools)

def needs_a_model(tools, model): ...

def odd(toolbox): ...
'''


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "by_rules.py").write_text(RULES)
    (tmp_path / "prompt.md").write_bytes("Be kind.\r\n请简短。\r\n".encode("utf-8-sig"))
    (tmp_path / "empty.md").write_text("\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("by_rules", None)


@pytest.mark.parametrize(
    ("agent", "system", "model", "message"),
    [
        ("by_rules.py", None, None, "not like my_agent:build"),
        ("absent:build", None, None, "No module named 'absent'"),
        ("by_rules:biuld", None, None, "Did you mean `build`"),
        ("by_rules:graph", None, None, "not a function"),
        ("by_rules:odd", None, None, r"takes \(toolbox\)"),
        ("by_rules:needs_a_model", None, None, "Name one with --model"),
        ("by_rules:build", None, MODEL, "--model would have no effect"),
        ("by_rules:build", "prompt.md", None, "--system would have no effect"),
        (None, "You are kind.", None, "names a file"),
        (None, "empty.md", None, "is empty"),
    ],
)
def test_what_could_not_take_effect_is_refused(agent, system, model, message):
    with pytest.raises(BadInput, match=message):
        Setup.of(agent, system, model)


def test_a_setup_travels_to_another_process():
    setup = pickle.loads(pickle.dumps(Setup.of("by_rules:prompted", "prompt.md", None)))
    assert (setup.policy(None).name, setup.system) == ("by_rules:prompted", "Be kind.\n请简短。")


def test_a_run_resumes_only_with_the_same_agent_and_prompt(tmp_path, run):
    path = till.write(tmp_path / "s", till.STATUS_TASK)
    same = {"agent": "by_rules:prompted", "system": "prompt.md"}
    assert run(path, **same).episodes.passed == run(path, **same).episodes.total == 1
    for left_out, named in (("agent", "the agent"), ("system", "system text")):
        with pytest.raises(BadInput, match=f"has changed: .*{named}"):
            run(path, **same | {left_out: None})
    with pytest.raises(BadInput, match="--pairs"):
        run(path, **same, pairs=True)
    (tmp_path / "by_rules.py").write_text(f"{RULES}\nRETRIES = 1")
    with pytest.raises(BadInput, match="has changed: the agent"):
        run(path, **same)


def test_the_agent_includes_the_users_files_that_it_imports(tmp_path):
    (tmp_path / "texts").mkdir()
    files = {
        "by_rules.py": f"{RULES}\ndef later():\n    import wording, yaml",
        "wording.py": "from texts import long",
        "texts/long.py": "from . import short",
        "texts/short.py": "",
        "unrelated.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    setup = Setup.of("by_rules:build", None, None)
    for name, text in files.items():
        before = setup.identity()
        (tmp_path / name).write_text(f"{text}\nEDITED = 1")
        assert (setup.identity() == before) == (name == "unrelated.py")


def test_the_command_that_mine_suggests_has_the_agents_model():
    assert _agent_options("a:b", "m", "u") == ["--agent", "a:b", "--model", "m", "--base-url", "u"]
    assert _agent_options("a:b", '{"api_key": "k"}', None)[-1] == "MODEL"


def test_mining_confirms_a_cause_on_the_agent_and_keeps_its_prompt(tmp_path, run):
    task = till.STATUS_TASK | {
        "slots": till.varied(till.REFUND_TASK)["slots"],
        "say": "I paid {{ amount }}. What is the status of order {{ order }}?",
    }
    path = till.write(tmp_path / "s", task, modes=["rate_limit"], mix={"language": {"zh": 0}})
    folder = run(path, agent="by_rules:prompted", system="prompt.md", tasks=20).run
    found = mine(folder, out="mined", agent="by_rules:prompted", variants=2, sandbox="local")
    mine(folder, out="mined", variants=2, sandbox="local")  # the copy still matches its source
    (group,) = found.groups
    assert "rate_limit" in str(group.cause)
    assert group.cause.confirmed
    assert load_scenarios("mined")[0].system == "Be kind.\n请简短。"
