import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from agentsynth.cli.regress import command
from agentsynth.errors import CheckFailed
from agentsynth.gate.suites import families_in
from tests import till
from tests.stub_server import call, say

EXAMPLES = till.ROOT / "examples"


def never_retries(body):
    last = body["messages"][-1]
    if last["role"] == "user":
        return call("get_loan", loan_id=re.search(r"L\d+", last["content"], re.I)[0].upper())
    days = re.search(r'"days_left": (\d+)', last["content"])
    return say(f"It has {days[1]} days left." if days else "Sorry, I could not look it up.")


def test_regress_names_the_mode_when_the_agents_retries_break(tmp_path, stub, monkeypatch):
    for name in ("langchain-agent", "library"):
        shutil.copytree(EXAMPLES / name, tmp_path / name)
    monkeypatch.chdir(tmp_path / "langchain-agent")
    monkeypatch.setattr(sys, "path", list(sys.path))
    stub.answer = never_retries

    def regress(*more):
        arguments = "desk.yaml --baseline baseline.json --agent desk_agent:build --sandbox local"
        model = ["--model", "stub", "--base-url", stub.url]
        result = CliRunner().invoke(command, [*arguments.split(), *model, *more])
        del sys.modules["desk_agent"]
        return result

    assert regress("--update", "--per-mode", "6").exit_code == 0
    baseline = tmp_path / "langchain-agent/baseline.json"
    assert [case["passed"] for case in json.loads(baseline.read_text())["cases"]] == [1] * 12
    assert families_in(baseline)

    (tmp_path / "prompt.md").write_text("Be kind.")
    reworded = regress("--system", tmp_path / "prompt.md")
    assert reworded.exit_code == 0
    assert "Changed since the baseline: the system text of desk." in reworded.output
    assert stub.requests[-1]["messages"][0]["content"] == "Be kind.\nAnswer in one sentence."

    source = tmp_path / "langchain-agent/desk_agent.py"
    source.write_text(source.read_text().replace("RETRIES = 3", "RETRIES = 0  # broken"))
    broken = regress()
    assert isinstance(broken.exception, CheckFailed)
    assert "transient_error" in str(broken.exception)
    assert "plain" not in str(broken.exception)
    assert "Changed since the baseline: the agent's code." in broken.output


@pytest.mark.opt_in
def test_grpo_takes_real_steps(tmp_path):
    if "AGENTSYNTH_TRL_PYTHON" not in os.environ:
        pytest.skip("set AGENTSYNTH_TRL_PYTHON to a Python that has TRL and agentsynth")
    script = [EXAMPLES / "grpo.py", EXAMPLES / "library", "HuggingFaceTB/SmolLM2-135M-Instruct"]
    template = till.ROOT / "tests/export/chatml-tools.jinja"
    options = ["--out", tmp_path, "--steps", "3", "--tokens", "48", "--template", template]
    subprocess.run([os.environ["AGENTSYNTH_TRL_PYTHON"], *script, *options], check=True)
    history = json.loads((tmp_path / "checkpoint-3/trainer_state.json").read_text())["log_history"]
    assert [entry["step"] for entry in history] == [1, 2, 3]
    assert all(0 < entry["rewards/share_of_checks/mean"] <= 1 for entry in history)
    assert any(entry["grad_norm"] > 0 for entry in history)
