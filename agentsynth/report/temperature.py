"""Noticing that a task's rollouts hardly differ, which makes more of them a waste."""

import json
from itertools import pairwise

from agentsynth.records import Trajectory
from agentsynth.report.figures import FIRST_BATCH
from agentsynth.store import Run
from agentsynth.text.words import words

_FEWEST_TASKS, _TASKS_COMPARED, _ALIKE = 3, 100, 0.9


def temperature_note(run: Run) -> list[str]:
    """Judged on the first tasks that have several rollouts, by their calls and their words."""
    if run.setting("model") in (None, "reference"):
        return []
    tasks = run.db.execute(
        "SELECT json_group_array(id) FROM trajectories WHERE NOT superseded"
        " AND outcome IN ('passed', 'failed') AND sampled_for = ? GROUP BY task"
        " HAVING count(*) > 1 ORDER BY min(position) LIMIT ?",
        (FIRST_BATCH, _TASKS_COMPARED),
    ).fetchall()
    alike = 0
    for (ids,) in tasks:
        first, *others = (_wording(each) for each in map(run.trajectory, json.loads(ids)) if each)
        alike += all(len(first & other) >= _ALIKE * len(first | other) for other in others)
    if len(tasks) < _FEWEST_TASKS or alike < _ALIKE * len(tasks):
        return []
    return [
        f"The rollouts were near-identical in {alike} of {len(tasks)} tasks. Raise --temperature."
    ]


def _wording(trajectory: Trajectory) -> set[tuple[str, str]]:
    turns = [turn for turn in trajectory.turns if turn.role == "assistant"]
    text = " ".join(f"{t.content} {[(c.name, c.arguments) for c in t.calls]}" for t in turns)
    return set(pairwise(words(text)))
