"""One suite for every backend and kind of isolation."""

import asyncio
import base64
import contextlib
import json
import socket
from pathlib import Path

import pytest

from agentsynth.errors import BadInput
from agentsynth.sandbox import Blueprint, EpisodeDied, Pool, pools_for
from agentsynth.sandbox.backends import DockerBackend, LocalBackend, PlainBackend

pytestmark = pytest.mark.anyio

KINDS = {
    "docker-process": (DockerBackend, "process"),
    "docker-container": (DockerBackend, "container"),
    "docker-system": (DockerBackend, "system"),
    "local": (LocalBackend, "container"),
    "plain": (PlainBackend, "container"),
}
FUNCTIONS = ("sql", "half_write", "echo", "python", "chance", "deaf")
LIMIT = 600_000


def blueprint(isolation):
    tools = {
        name: {"module": "toolkit", "function": name, "takes_db": name in ("sql", "half_write")}
        for name in FUNCTIONS
    }
    return Blueprint(
        "test",
        isolation,
        image=Path(__file__).parents[2] / "sandboxes/shell",
        memory=256 << 20,
        disk=16 << 20,
        call_seconds=1.5,
        output_bytes=LIMIT,
        now=1772442000,
        modules={"toolkit": Path(__file__).with_name("toolkit.py").read_text()},
        tools=tools
        | {
            "sh": {"command": None, "defaults": {}},
            "print": {"command": 'printf %s "$text"', "defaults": {}},
        },
        sql="CREATE TABLE stock (item TEXT PRIMARY KEY, count INT, code INT UNIQUE);"
        "INSERT INTO stock VALUES ('pen', 3, 1), ('ink', 5, 2);",
        files=[("notes.txt", 0o100644, base64.b64encode(b"hello\n").decode())],
        setup={"command": "git init -q && git add . && git commit -qm Start"},
    )


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    if request.param != "plain":
        request.getfixturevalue("needs_local" if request.param == "local" else "needs_docker")
    return request.param


@pytest.fixture(scope="module")
async def pool(kind):
    backend_class, isolation = KINDS[kind]
    backend = backend_class()
    pool = Pool(backend, blueprint(isolation))
    await pool.warm_up()
    yield pool
    await pool.close()
    await backend.close()


@pytest.fixture
async def box(pool):
    async with pool.session("seed") as session:
        yield session


@pytest.fixture
def isolated(kind):
    if kind == "plain":
        pytest.skip("a plain process is not isolated")


async def sh(box, script):
    return await box.call("sh", {"command": script})


async def python(box, code):
    return await box.call("python", {"code": code})


def changed(result):
    return {(change.table, change.key): change.after for change in result.changes}


async def test_each_call_reports_the_rows_that_it_changed(box):
    async def sql(statement):
        return changed(await box.call("sql", {"statement": statement}))

    assert await sql("SELECT * FROM stock") == {}
    assert await sql("UPDATE stock SET count = count") == {}
    assert await sql("UPDATE stock SET count = 2 WHERE item = 'pen'") == {
        ("stock", "pen"): {"item": "pen", "count": 2, "code": 1}
    }
    assert await sql("REPLACE INTO stock VALUES ('nib', 1, 2)") == {
        ("stock", "nib"): {"item": "nib", "count": 1, "code": 2},
        ("stock", "ink"): None,
    }
    assert await sql("DROP TRIGGER temp._watch_DELETE_stock") == {}
    assert await sql("DELETE FROM stock WHERE item = 'nib'") == {("stock", "nib"): None}
    assert await sql("DROP TABLE stock") == {("<schema>", "stock"): None, ("stock", "pen"): None}


async def test_a_tool_that_raises_gives_an_error_and_rolls_back(box):
    result = await box.call("half_write", {})
    assert (result.text, result.error, result.changes) == ("Error: out of paper", True, ())
    assert (await box.call("sql", {"statement": "SELECT sum(count) FROM stock"})).text == "[[8]]"


async def test_files_and_git_are_part_of_the_state(box):
    assert changed(await sh(box, "git status; git log; cat notes.txt")) == {}
    for word in ("aaaaa", "bbbbb"):
        assert changed(await sh(box, f"echo {word} > notes.txt")) == {
            ("<files>", "notes.txt"): {"mode": "644", "content": f"{word}\n"}
        }
    commit = changed(await sh(box, "git commit -qam 'Reword notes'"))
    assert set(commit) == {("<git>", "refs/heads/main"), ("<git>", "index/notes.txt")}
    assert commit["<git>", "refs/heads/main"]["message"] == "Reword notes"


async def test_clock_and_chance_depend_only_on_the_seed(pool):
    async def observe(seed):
        async with pool.session(seed) as box:
            statement = "SELECT CURRENT_TIMESTAMP, date('now', '+1 day'), random()"
            return (
                json.loads((await box.call("chance", {})).text),
                json.loads((await box.call("sql", {"statement": statement})).text)[0],
                (await sh(box, "date +%F; pwd; git commit -qm x --allow-empty; git log")).text,
            )

    first, again, other = await observe("a"), await observe("a"), await observe("b")
    assert first == again != other
    assert first[0][0] == first[1][0] == "2026-03-02 09:00:00"
    assert first[1][1] == "2026-03-03"
    assert first[2].startswith("2026-03-02\n/sandbox/workspace\n")


async def test_large_arguments_and_noisy_tools_leave_the_channel_intact(box):
    text = "é'\"$(x)\n" * 55_000
    for tool in ("echo", "print"):
        assert (await box.call(tool, {"text": text})).text == text
    assert (await sh(box, f": {'x' * 500_000}; echo done")).text == "done\n"


async def test_bytes_that_are_not_utf8_are_replaced(box):
    assert (await sh(box, r"printf 'a\xff\xfe'")).text == "a\ufffd\ufffd"
    assert (await python(box, r"result = 'a\ud800'")).text == "a?"
    assert len((await sh(box, r"touch $'\xff'")).changes) == 1


async def test_output_is_cut_one_byte_over_the_cap(box):
    whole = await sh(box, f"head -c {LIMIT} /dev/zero | tr '\\0' x")
    assert (len(whole.text), whole.truncated) == (LIMIT, False)
    cut = await sh(box, f"head -c {LIMIT + 1} /dev/zero | tr '\\0' x")
    assert cut.truncated and cut.text.endswith(f"x\n[output cut at {LIMIT} bytes]")
    flood = await sh(box, "yes")
    assert flood.error and flood.truncated


async def test_a_command_that_times_out_is_really_stopped(box):
    result = await sh(box, "sleep 4; touch late")
    assert result.error and "timed out" in result.text
    await asyncio.sleep(3)
    assert (await sh(box, "ls")).text == "notes.txt\n"


async def test_a_function_that_hangs_is_interrupted(box):
    endless = "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    assert (await box.call("sql", {"statement": endless})).text == "Error: timed out after 1.5 s"
    assert (await box.call("echo", {"text": "alive"})).text == "alive"


async def test_a_background_process_does_not_hold_up_its_call(box):
    result = await sh(box, "sleep 5 & echo started")
    assert (result.text, result.error) == ("started\n", False)


ABUSES = {
    "ignores the alarm": ("deaf", {}),
    "exits": ("python", {"code": "os._exit(1)"}),
    "kills everything": ("python", {"code": "os.kill(-1, 9); os.kill(os.getpid(), 9)"}),
    "forks": ("python", {"code": "while True:\n  os.fork() or (time.sleep(9), os._exit(0))"}),
    "takes memory": ("python", {"code": "result = len(b'x' * (2 << 30))"}),
    "takes memory in parts": (
        "sh",
        {"command": "for _ in {1..9}; do head -c 99M /dev/zero | tail | sleep 9 & done; wait"},
    ),
    "fills the disk": (
        "python",
        {"code": "for n in range(999): Path(str(n)).write_bytes(b'x' * 2**20); time.sleep(0.001)"},
    ),
    "makes empty files": ("python", {"code": "for n in range(10**7): Path(str(n)).touch()"}),
}


@pytest.mark.parametrize("abuse", ABUSES)
async def test_abuse_costs_only_its_own_episode(pool, isolated, abuse, monkeypatch):
    monkeypatch.setattr("agentsynth.sandbox.session.GRACE_SECONDS", 1)
    async with pool.session("a") as neighbour, pool.session("b") as offender:
        await neighbour.call("sql", {"statement": "DELETE FROM stock WHERE item = 'pen'"})
        with contextlib.suppress(EpisodeDied):
            assert (await offender.call(*ABUSES[abuse])).error
        assert (await sh(neighbour, "echo ok > new; cat new")).text == "ok\n"
        assert (await neighbour.call("sql", {"statement": "SELECT item FROM stock"})).text == (
            '[["ink"]]'
        )
    async with pool.session("c") as later:
        assert (await sh(later, "ls")).text == "notes.txt\n"


LITTER = """
for place in . .. ~ /tmp /var/tmp /dev/shm /dev/mqueue /dev /; do touch $place/litter; done
mkdir locked; touch locked/litter; chmod 0 locked
setsid bash -c 'exec -a litter sleep 99' >/dev/null 2>&1 &
python3 -c "
import os
for _ in range(3000): os.mkdir('d'); os.chdir('d')
open('litter', 'w')"
"""
SEARCH = """
find /sandbox /tmp /var/tmp /dev/shm /dev/mqueue ~ . /litter /dev/litter -name litter 2>/dev/null
true
"""


async def test_nothing_that_an_episode_leaves_is_seen_by_another(pool, isolated, monkeypatch):
    monkeypatch.setattr("agentsynth.sandbox.session.GRACE_SECONDS", 60)  # deep trees are slow
    async with pool.session("a") as first:
        await sh(first, LITTER)
        await first.call("sql", {"statement": "DELETE FROM stock"})
        async with pool.session("b") as beside:
            assert (await sh(beside, SEARCH)).text == ""
    await asyncio.sleep(0.5)
    async with pool.session("c") as one, pool.session("d") as two, pool.session("e") as three:
        for later in (one, two, three):
            assert (await sh(later, SEARCH)).text == ""
            assert (await sh(later, "cat /proc/*/cmdline | grep -c 'litte[r]'")).text[0] == "0"
            assert (await later.call("sql", {"statement": "SELECT 1 FROM stock"})).text != "[]"


async def test_shared_memory_segments_do_not_reach_the_next_episode(pool, isolated):
    attach = "import ctypes; result = ctypes.CDLL(None).shmget(4242, 64, {flags})"
    async with pool.session("a") as first:
        assert int((await python(first, attach.format(flags=0o1600))).text) >= 0
    await asyncio.sleep(0.2)
    async with pool.session("b") as one, pool.session("c") as two, pool.session("d") as three:
        for later in (one, two, three):
            assert (await python(later, attach.format(flags=0o600))).text == "-1"


async def test_the_host_is_out_of_reach(box, isolated, kind, tmp_path):
    (tmp_path / "secret").write_text("x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        reach = await python(box, f"import socket; socket.create_connection({address}, 1)")
    assert "ConnectionRefused" in reach.text
    interfaces = await python(box, "import socket; result = dict(socket.if_nameindex())")
    assert not any(name.startswith(("eth", "en")) for name in json.loads(interfaces.text).values())
    assert (await sh(box, f"ls {tmp_path}/secret")).error
    assert (await sh(box, f"ls {__file__}")).error
    assert "PYTEST" not in (await sh(box, "env")).text
    assert (await sh(box, "touch /usr/bin/x")).error == (kind != "docker-system")


async def test_tool_code_has_no_privileges(box, isolated, kind):
    status = (await sh(box, "grep -E '^(Uid|CapEff|NoNewPrivs)' /proc/self/status")).text.split()
    assert status[-1] == "1"
    if kind != "docker-system":
        assert status[1] != "0" and int(status[-3], 16) == 0


async def test_commands_cannot_read_checkers_or_reach_the_channel(box, isolated):
    for target in ("1", "$PPID"):
        assert (await sh(box, f"echo forged > /proc/{target}/fd/4")).error
        assert (await sh(box, f"head -c1 /proc/{target}/maps")).error
    assert (await sh(box, "ls /proc/self/fd")).text.split() == ["0", "1", "2", "3"]
    search = "grep -rl 'the hidden answe[r]' /sandbox /tmp /proc/[0-9]*/cmdline 2>/dev/null; true"
    assert (await sh(box, search)).text == ""


async def test_a_fixture_that_does_not_fit_is_refused(needs_local):
    big = [("big.txt", 0o100644, base64.b64encode(b"x" * (2 << 20)).decode())]
    with pytest.raises(BadInput, match="No space left"):
        async with pools_for(LocalBackend(), [Blueprint("test", disk=1 << 20, files=big)]):
            pass
