"""Whatever is put in comes out unchanged, or is refused or counted; nothing ends in a traceback."""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from agentsynth.errors import BadInput
from agentsynth.export import FORMATS, Options, export
from agentsynth.formats import read_rows
from agentsynth.gate import GateSettings
from agentsynth.sandbox.worker import frames
from agentsynth.scenario import load_scenarios
from agentsynth.store import Run
from tests import till
from tests.export import runs
from tests.formats.logs import import_into
from tests.safety.values import damaged, data, text

PLAIN_FORMATS = [name for name in FORMATS if not name.startswith(("text", "tokens"))]
SFT_FORMATS = [name for name in PLAIN_FORMATS if not name.endswith(("dpo", "kto"))]
GATE = {"skip": ["semantic"], "judge": {"model": "m", "base_url": "http://judge.invalid/v1"}}


def fresh(parent):
    return Path(mkdtemp(dir=parent))


@settings(max_examples=300)
@given(choose=st.data())
def test_a_damaged_scenario_loads_or_names_its_place(tmp_path, choose):
    modes = {"vague_number": {"slot": "amount"}, "timeout_after_commit": {"tool": "refund"}}
    path = till.write(tmp_path, modes=modes, now="2026-03-02T09:00", sandbox={"memory": "1GiB"})
    path.write_text(yaml.safe_dump(choose.draw(damaged(yaml.safe_load(path.read_text())))))
    try:
        assert load_scenarios(path)[0].templates
    except BadInput as refusal:
        assert str(path) in str(refusal)


@given(damaged(GATE).map(json.dumps).map(str.encode) | st.binary())
def test_damaged_gate_settings_load_or_name_their_file(tmp_path, content):
    (path := tmp_path / "gate.yaml").write_bytes(content)
    try:
        GateSettings.load(path)
    except BadInput as refusal:
        assert str(path) in str(refusal)


@given(
    st.lists(st.dictionaries(text, data, max_size=3), min_size=2, max_size=4),
    st.sampled_from(["\n", "\r\n", "\n\n", "array"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_rows_are_read_as_they_were_written(tmp_path, rows, separator, encoding):
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    content = f"[{','.join(lines)}]" if separator == "array" else separator.join(lines)
    (path := tmp_path / "rows.json").write_bytes(content.encode(encoding))
    assert [row for _, row in read_rows(path)] == rows


@pytest.mark.parametrize("format", PLAIN_FORMATS)
def test_a_damaged_log_is_imported_or_rejected_and_costs_no_other(tmp_path, format):
    with Run.open(tmp_path / "run", create=True) as run:
        written = export(runs.fill(run, runs.shop()), tmp_path / "out", Options(format))
    sound = runs.rows(written.files["train"])[0]

    @settings(max_examples=25)
    @given(damaged(sound))
    def check(row):
        folder = fresh(tmp_path)
        (folder / "log.jsonl").write_text(f"{json.dumps(sound)}\n{json.dumps(row)}\n")
        found = import_into(folder / "run", folder / "log.jsonl")
        assert found.trajectories and len(found.trajectories) + len(found.drops) >= 2

    check()


def decisions(trajectory):
    """Readers trim prose, and nothing else. Dumping tells 1 from 1.0 and from true."""
    return [
        (turn.role, turn.content.strip(), [json.dumps(made.arguments) for made in turn.calls])
        for turn in trajectory.turns
    ]


@pytest.mark.parametrize("format", SFT_FORMATS)
@settings(max_examples=25)
@given(request=text, arguments=st.dictionaries(text, data, max_size=3), result=text, reply=text)
def test_an_export_reads_back_the_same_or_counts_what_it_left_out(
    tmp_path, format, request, arguments, result, reply
):
    assume("think>" not in reply)  # readers take what is in those tags for reasoning
    folder = fresh(tmp_path)
    turns = [
        runs.user(f"Please {request}"),
        *runs.call("add_note", arguments, f"Noted {result}"),
        runs.say(f"Done {reply}"),
    ]
    original = runs.trajectory("one", turns)
    with Run.open(folder / "run", create=True) as run:
        runs.fill(run, [original, runs.trajectory("two", [runs.user("Hi"), runs.say("Hello.")])])
        summary = export(run, folder / "out", Options(format))
    again = import_into(folder / "again", folder / "out")
    back = [decisions(each) for each in again.trajectories if each.turns[0].content != "Hi"]
    assert not again.drops
    assert all(each == decisions(original)[: len(each)] for each in back)
    assert decisions(original) in back or summary.left_out


@given(
    st.lists(st.tuples(st.integers(0, 2**32 - 1), st.binary(max_size=40)), max_size=6),
    st.integers(1, 30),
)
def test_frames_arrive_whole_however_the_stream_is_cut(sent, step):
    stream, buffer, received = b"".join(frames.pack(*each) for each in sent), bytearray(), []
    for start in range(0, len(stream), step):
        buffer += stream[start : start + step]
        while frame := frames.take(buffer):
            received.append((frame[0], frame[2]))
    assert (received, buffer) == (sent, b"")


@given(st.binary(min_size=frames.HEADER.size, max_size=60))
def test_noise_is_refused_or_waited_on_and_never_read_past(noise):
    buffer = bytearray(noise)
    with suppress(ValueError):
        frame = frames.take(buffer)
        assert frames.HEADER.unpack_from(noise)[2] <= frames.MAX_PAYLOAD
        assert len(buffer) == len(noise) - (frames.HEADER.size + len(frame[2]) if frame else 0)
