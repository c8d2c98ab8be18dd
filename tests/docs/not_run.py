"""The examples that CI cannot run as written. Every other one is run.

By page: how the command or the block starts, why it is left out, and the test that covers it.
"""

INSTALL = "installs packages"
GPU = "needs a GPU"
TRAINER = "needs a trainer"
CLUSTER = "needs a cluster"
IMAGES = "builds images from Debian's packages"
BENCHMARK = "a benchmark: minutes of an idle machine, or outside data"
OPT_IN = "starts opt-in tests"

_RAY = "tests/simulate/test_ray.py"
_EXAMPLES = "tests/backends/test_examples.py"
_TRAINERS = "tests/export/test_real_trainers.py"
_GRPO = "tests/agent/test_examples.py"

NOT_RUN = {
    "README": [
        ("make demo", INSTALL, "tests/test_installation.py"),
        ("make test", "is this suite", None),
        ("pip install", INSTALL, "tests/test_installation.py"),
    ],
    "agents": [
        ("pip install", INSTALL, None),
        ("python examples/grpo.py", TRAINER, _GRPO),
        ("AGENTSYNTH_TRL_PYTHON=", OPT_IN, _GRPO),
    ],
    "audit": [
        ("agentsynth simulate scenarios/ --tasks 1200", BENCHMARK, None),
        ("agentsynth audit runs/shipped", BENCHMARK, None),
    ],
    "backends": [
        ("agentsynth check examples/mcp-git", IMAGES, _EXAMPLES),
        ("agentsynth check examples/postgres-api", IMAGES, _EXAMPLES),
        ("sandbox: {build: server}\ntools: {mcp:", IMAGES, _EXAMPLES),
    ],
    "benchmarks": [
        ("pip install mini-swe-agent", BENCHMARK, None),
        ("python benchmarks/large_state.py", BENCHMARK, None),
        ("python benchmarks/growth.py memory", BENCHMARK, None),
        ("python benchmarks/growth.py store", BENCHMARK, None),
        ("python benchmarks/commands.py", BENCHMARK, None),
    ],
    "formats": [
        ("from datasets import", TRAINER, _TRAINERS),
        ("for t in trl", INSTALL, None),
        ("AGENTSYNTH_TRL_PYTHON=", OPT_IN, _TRAINERS),
    ],
    "generating": [("python benchmarks/generation.py", BENCHMARK, None)],
    "mining": [
        ("python benchmarks/mining.py   #", BENCHMARK, None),
        ("python benchmarks/mining.py --scenarios", BENCHMARK, None),
        ("python benchmarks/mining_chance.py", BENCHMARK, None),
    ],
    "models": [
        ("vllm serve", GPU, "tests/test_real_model.py"),
        ("docker compose", GPU, None),
        ("TEST_MODEL=NAME TEST_WEIGHTS=", OPT_IN, "tests/models/test_scoring.py"),
        ("TEST_MODEL=NAME OPENAI_BASE_URL=", OPT_IN, "tests/test_real_model.py"),
    ],
    "scale": [
        ("ray start --head", CLUSTER, None),
        ("ray start --address", CLUSTER, None),
        ("agentsynth simulate scenarios/ --ray", CLUSTER, _RAY),
        ("agentsynth gate logs/ --ray", CLUSTER, _RAY),
    ],
    "student": [
        ("pip install", INSTALL, None),
        ("python benchmarks/student WORK BFCL_FOLDER  ", BENCHMARK, None),
        ("python benchmarks/student WORK BFCL_FOLDER --test", BENCHMARK, None),
    ],
    "tutorial": [
        ('"""Fine-tunes', TRAINER, "tests/test_tutorial_training.py"),
        ("python train.py", TRAINER, "tests/test_tutorial_training.py"),
    ],
}


def runs(page, part):
    return not any(part.startswith(start) for start, _, _ in NOT_RUN.get(page, ()))
