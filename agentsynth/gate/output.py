"""Writing samples.jsonl and rejected.jsonl."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from pydantic_core import to_json

from agentsynth.gate.texts import ContextCache
from agentsynth.records import Drop, Json, Trajectory

SAMPLES = "samples.jsonl"
REJECTED = "rejected.jsonl"


def encode(value: object) -> bytes:
    """JSON on one line, even for readers that take Unicode's separators for line ends."""
    data = to_json(value)
    if not data.isascii():
        for separator in "\x85\u2028\u2029":
            data = data.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return data


def rejected_lines(drops: Iterable[Drop]) -> Iterator[bytes]:
    return (encode(asdict(drop)) + b"\n" for drop in drops)


def sample_lines(kept: Iterable[tuple[Trajectory, list[int]]], void: str | None) -> Iterator[bytes]:
    """Samples repeat their trajectory's messages, so each is encoded once and the bytes joined."""
    tool_lists = ContextCache(lambda trajectory: encode(trajectory.tools))
    for trajectory, turns in kept:
        messages = [encode(message) for message in trajectory.messages(turns[-1] + 1)]
        tools = tool_lists.get(trajectory)
        meta = _meta(trajectory) | ({"void": void} if void else {})
        for turn in turns:
            target = turn + bool(trajectory.system)
            yield b'{"id":%b,"prompt":[%b],"completion":[%b],"tools":%b,"meta":%b}\n' % (
                encode(f"{trajectory.id}:{turn}"),
                b",".join(messages[:target]),
                messages[target],
                tools,
                encode(meta | {"turn": turn, "author": trajectory.turns[turn].author}),
            )


def _meta(trajectory: Trajectory) -> Json:
    return {
        "trajectory": trajectory.id,
        "task": trajectory.task,
        "outcome": trajectory.outcome,
        "scenario": trajectory.scenario,
        "template": trajectory.template,
        "family": trajectory.family,
        "split": trajectory.split,
        "modes": trajectory.modes,
        "language": trajectory.language,
        "executed": trajectory.source is None,
    }
