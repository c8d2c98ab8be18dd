import re
from pathlib import Path

import pytest

from agentsynth.check import check
from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.sandbox import pools_for
from agentsynth.sandbox.backends import LocalBackend

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("needs_local")]

HALL = ("switch_on", {"room": "hall"})
LOOK = ("lamps_list", {})


def lamps(settings=None, **source):
    solution = [{"call": tool, "args": arguments} for tool, arguments in (LOOK, HALL)]
    return {
        "tools": {"mcp": "python3 server.py"} | source,
        "state": str(Path(__file__).with_name("lamps")),
        "tasks": {
            "light": {
                "say": "Switch on the lamp in the hall.",
                "solution": [*solution, {"reply": "I've switched on the lamp in the hall."}],
            }
        },
    } | (settings or {})


async def test_writes_to_a_servers_memory_are_graded_by_their_calls(load, attempt):
    scenario = load(lamps())
    assert list(scenario.schemas) == ["lamps_list", "switch_on", "ring", "log"]
    routes = {
        "passed": [
            [HALL, LOOK, LOOK],
            [HALL, HALL],
            [("switch_on", {"room": "hall", "level": 5})],
            [("switch_on", {"room": "roof"}), HALL],
            [("switch_on", {"room": "shed"}), HALL, ("switch_on", {"room": "shed"})],
        ],
        "failed": [
            [LOOK],
            [("switch_on", {"room": "study"})],
            [("switch_on", {"room": "hall", "level": 1})],
            [HALL, ("ring", {})],
        ],
    }
    async with pools_for(LocalBackend(), [scenario.blueprint]) as (pool,):
        for outcome, some in routes.items():
            for calls in some:
                assert (await attempt(scenario, pool, *calls)).outcome == outcome, calls


@pytest.mark.parametrize(("ignore", "backwards"), [([], "failed"), ("calls.call_order", "passed")])
async def test_unseen_writes_keep_their_order(load, attempt, ignore, backwards):
    data, study = lamps(), ("switch_on", {"room": "study"})
    data["tasks"]["light"]["solution"][0] = {"call": study[0], "args": study[1]}
    data["tasks"]["light"]["expect"] = {"ignore": ignore}
    scenario = load(data)
    async with pools_for(LocalBackend(), [scenario.blueprint]) as (pool,):
        assert (await attempt(scenario, pool, study, HALL)).outcome == "passed"
        assert (await attempt(scenario, pool, HALL, study)).outcome == backwards


async def test_each_episode_has_its_own_server_and_only_calls_change_the_state(load):
    async with pools_for(LocalBackend(), [load(lamps()).blueprint]) as (pool,):
        for _ in range(2):
            async with pool.session("seed") as session:
                first = await session.call(*LOOK)
                assert (first.text, first.changes) == ('{"lit": []}', ())
                await session.call(*HALL)
                logged = [await session.call("log", {"room": "hall"}) for _ in range(2)]
                assert [[c.key for c in each.changes] for each in logged] == [["log.txt"], []]


@pytest.mark.parametrize(("room", "words"), [("cellar", "the fuse blew"), ("attic", "in time")])
async def test_a_call_that_always_kills_the_server_is_the_agents_doing(load, attempt, room, words):
    scenario = load(lamps({"limits": {"call_seconds": 2}}))
    async with pools_for(LocalBackend(), [scenario.blueprint]) as (pool,):
        played = await attempt(scenario, pool, ("switch_on", {"room": room}))
    assert (played.outcome, played.stop_reason) == ("failed", "crashed")
    assert words in played.error
    assert played.turns[-1].role == "assistant"  # it was never shown as a result


def test_a_server_that_does_not_start_for_an_episode_is_a_lost_sandbox(load, tmp_path):
    data = lamps()
    data["tasks"]["light"]["prepare"] = {"command": "echo 'exit(\"no config\")' > server.py"}
    load(data)
    with pytest.raises(InfrastructureError, match=r"at its start.*no config"):
        check(tmp_path, sandbox="local")


def test_check_says_what_is_graded_by_calls_and_refutes_a_false_visible(load, tmp_path):
    load(lamps({"failure_modes": ["timeout_after_commit", "rate_limit"]}))
    report = check(tmp_path, sandbox="local")
    assert report.passed, report
    assert "switch_on of scenario writes nothing that the state shows" in report.notes[0]
    data = lamps(visible=True)
    data["tasks"]["light"]["solution"][0] = {"call": "log", "args": HALL[1]}
    load(data)
    problems = [each.what for each in check(tmp_path, sandbox="local").problems]
    assert "switch_on writes nothing that the state shows" in problems


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ({"mcp": "no-such-server"}, "`no-such-server` cannot start"),
        ({"mcp": "python3 -c 'import nothing'"}, "No module named 'nothing'"),
        ({"env": {"UNANNOTATED": 1}}, "does not say which of its tools only read"),
        ({"only": ["switch_om"]}, "Did you mean `switch_on`?"),
        ({"effects": {"ring": "reed"}}, "Did you mean `read`?"),
        ({"headers": {"a": "b"}}, "`headers` with `openapi`"),
    ],
)
def test_mistakes_are_named(load, source, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        load(lamps(**source))
