"""The examples as they ship: the published mcp-server-git, and Debian's PostgreSQL."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import docker
import pytest

from agentsynth.check import check
from agentsynth.concurrency import gather
from agentsynth.progress import SILENT
from agentsynth.sandbox import pools_for
from agentsynth.sandbox.backends import DockerBackend
from agentsynth.sandbox.backends.images import image_for
from agentsynth.scenario import load_scenarios
from agentsynth.scenario.copying import copy_scenario
from agentsynth.scenario.dumping import as_yaml
from tests.backends.debian import copy_example

AT_ONCE = 16


@pytest.fixture(scope="module")
def examples(tmp_path_factory, needs_docker):
    folder = tmp_path_factory.mktemp("examples")
    for name in ("mcp-git", "postgres-api"):
        copy_example(name, folder)

    def build(dockerfile):
        with closing(docker.from_env()) as client:
            image_for(client, dockerfile.parent, SILENT)

    with ThreadPoolExecutor() as threads:  # a run would build them one by one
        list(threads.map(build, folder.rglob("Dockerfile")))
    return folder


@pytest.mark.parametrize("name", ["mcp-git", "postgres-api"])
def test_it_passes_check(examples, name):
    report = check(examples / name, sandbox="docker")
    assert report.passed, report
    assert report.killed.total() > 10
    assert not report.notes  # every write showed in the state


def test_a_mined_copy_has_the_same_backend(examples, tmp_path):
    (original,) = load_scenarios(examples / "postgres-api")
    (tmp_path / "stock.yaml").write_text(as_yaml(copy_scenario(original, tmp_path)))
    (copy,) = load_scenarios(tmp_path)
    assert all(each.image.is_relative_to(tmp_path) for each in copy.blueprint.services)
    for source in ("the offered tools", "the images' files"):
        assert copy.fingerprint[source] == original.fingerprint[source]


@pytest.mark.anyio
async def test_episodes_that_write_the_same_row_never_see_each_other(examples):
    (scenario,) = load_scenarios(examples / "postgres-api")
    together, item = asyncio.Barrier(AT_ONCE), {"item_id": "SKU-100"}

    async def episode(pool, quantity):
        async with pool.session("seed") as session:
            before = json.loads((await session.call("get_item", item)).text)["available"]
            await together.wait()
            write = await session.call("reserve", item | {"quantity": quantity})
            await together.wait()
            after = json.loads((await session.call("get_item", item)).text)["available"]
        assert (before, after) == (51, 51 - quantity)
        assert [(change.table, change.key) for change in write.changes] == [
            ("items", "SKU-100"),
            ("reservations", "7001"),
        ]

    async with pools_for(DockerBackend(), [scenario.blueprint]) as (pool,):
        for _ in range(2):  # the second time, on databases that have been reset
            await gather(episode(pool, quantity) for quantity in range(1, AT_ONCE + 1))
        assert not pool.faulty_reset
