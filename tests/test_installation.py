"""The package as users get it: away from this checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests import till

UV = Path(sys.executable).with_name("uv")


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not UV.exists(), reason="needs uv, which `make test` installs")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_and_simulate_work_once_installed(source, tmp_path):
    package = f"git+{till.ROOT.as_uri()}"
    if source == "wheel":
        output_of(UV, "build", till.ROOT, "--out-dir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    elif not (till.ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    output_of(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    python = ["--python", tmp_path / "venv/bin/python"]
    output_of(UV, "pip", "install", *python, package)
    assert "torch" not in output_of(UV, "pip", "list", *python)
    program = tmp_path / "venv/bin/agentsynth"
    output_of(program, "init", cwd=tmp_path)
    output_of(program, "simulate", "scenarios/", "--tasks=12", cwd=tmp_path)
    (report,) = tmp_path.glob("runs/*/report.json")
    assert json.loads(report.read_text())["episodes"]["passed"] == 12
