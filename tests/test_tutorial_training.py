"""The whole tutorial, with real training. AGENTSYNTH_TRL_PYTHON names a Python that has TRL."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests import till

pytestmark = pytest.mark.opt_in


def test_the_tutorial_s_student_learns_to_pass_tasks(tmp_path, needs_local):
    if "AGENTSYNTH_TRL_PYTHON" not in os.environ:
        pytest.skip("set AGENTSYNTH_TRL_PYTHON")
    programs = {
        "python": [os.environ["AGENTSYNTH_TRL_PYTHON"]],
        "agentsynth": [sys.executable, "-m", "agentsynth"],
    }
    shutil.copytree(till.ROOT / "examples/library", tmp_path, dirs_exist_ok=True)
    blocks = re.findall(r"```sh\n(.*?)```", (till.ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    for program, *arguments in map(shlex.split, "".join(blocks).splitlines()):
        subprocess.run([*programs[program], *arguments], cwd=tmp_path, check=True)
    episodes = json.loads((tmp_path / "runs/student/report.json").read_text())["episodes"]
    assert episodes["passed"] and not episodes["errored"]
