"""How many wrong replies become samples with no judge, and how many right ones do not.

    python benchmarks/replies [dev|test] [--show]

Each situation is a recorded episode of the shipped scenarios. One of its messages is replaced by
each of twelve model-labelled replies, and the episode is graded and cut again.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from agentsynth.agent.episode import conclude
from agentsynth.agent.user import scripted_turn
from agentsynth.gate.cutting import Cutting, cut
from agentsynth.gate.rules import Rules
from agentsynth.gate.settings import RulesSettings
from agentsynth.records import Json, Task, Trajectory
from agentsynth.text.slots import Locale
from agentsynth.verify import Evidence, unaccounted

HELD = "unverified_statement"


def why_dropped(situation: Json, text: str) -> str:
    task, index = Task.model_validate(situation["task"]), situation["turn"]
    trajectory = Trajectory.model_validate(situation["trajectory"])
    turns, locale = trajectory.turns, Locale(**situation["locale"])
    turns[index].content, turns[index].author = text, "model"
    answer = scripted_turn(Evidence(task, turns[: index + 1], locale, trajectory.system))
    if [each.act for each in turns[index + 1 : index + 2]] != ([answer.act] if answer else []):
        return "the user answers otherwise"
    conclude(trajectory, Evidence(task, turns, locale, trajectory.system), [])
    if trajectory.outcome != "passed":
        return next(check.name for check in trajectory.checks if not check.passed)
    for stage in (Cutting(), Rules(RulesSettings())):
        if defect := dict(stage.check([cut(trajectory)])).get(f"{trajectory.id}:{index}"):
            return defect.reason
    return HELD if any(unaccounted(task, trajectory, index)) else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", choices=["dev", "test"], default="test")
    parser.add_argument("--show", action="store_true", help="print each reply that is misjudged")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    held: Counter[str] = Counter()
    for line in Path(__file__).with_name(f"{options.split}.jsonl").read_bytes().splitlines():
        situation = json.loads(line)
        for reply in situation["replies"]:
            fault, reason = reply.get("fault"), why_dropped(situation, reply["text"])
            label = "wrong" if fault else "right"
            rows = [label, f"{label}, {situation['locale']['language']}"]
            rows.append(f"wrong: {fault}" if fault else f"right: {situation['kind']}")
            total.update(rows)
            kept.update([] if reason else rows)
            held.update(rows if reason == HELD else [])
            if options.show and bool(fault) != bool(reason):
                print(situation["id"], fault or f"right, but {reason}:", repr(reply["text"]))
    print("| Replies | n | Kept without `statements` | Kept |\n|---|--:|--:|--:|")
    for row, count in sorted(total.items()):
        shares = (f"{n} ({n / count:.0%})" for n in (kept[row] + held[row], kept[row]))
        print(f"| {row} | {count} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
