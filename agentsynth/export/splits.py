"""Choosing the validation set. Whole groups go to one side, since their rows share context."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import accumulate

from agentsynth.errors import BadInput
from agentsynth.export.example import Example
from agentsynth.records import Trajectory, digest

SPLIT_KEYS = ("family", "conversation", "user", "time")
_LARGEST_TIME_IN_SECONDS = 1e11  # in the year 5138; anything larger counts milliseconds


def validation_test(
    examples: Iterable[Example], share: float, by: str
) -> Callable[[Trajectory], bool]:
    """Whether a trajectory is in the groups that hold about `share` of the rows."""
    rows: Counter[str] = Counter()
    latest: dict[str, float] = {}
    for example in examples:
        if not example.unfit:
            group = group_of(example.trajectory, by)
            rows[group] += 1
            if by == "time":
                latest[group] = max(latest.get(group, float("-inf")), _time(example.trajectory))
    if len(rows) == 1:
        raise BadInput(f"Cannot split by {by}: every row is in one group. Try another --split-by.")
    order = sorted(rows, key=lambda group: (-latest.get(group, 0), _lot(group)))
    if by == "time":
        # A group is taken if that comes closer to the share than leaving it.
        ends = zip(order, accumulate(map(rows.__getitem__, order)), strict=True)
        count = sum(end - rows[group] / 2 < share * rows.total() for group, end in ends)
    else:
        # By its name alone, so that no later export validates on what an earlier one trained on.
        count = sum(_lot(group) < share for group in order)
    # Neither side is left empty. A group that is spared for training may thus move later.
    chosen = set(order[: min(max(count, 1), len(order) - 1)])
    return lambda trajectory: group_of(trajectory, by) in chosen


def _lot(group: str) -> float:
    return int(digest(group), 16) / 2**64


def group_of(trajectory: Trajectory, by: str) -> str:
    if by == "family":
        return trajectory.family
    if by == "user":
        return _stated(trajectory, "user")
    # Rollouts of a task open alike, so they count as one conversation.
    if trajectory.source is None:
        return trajectory.task
    return str(trajectory.source.get("conversation", trajectory.family))


def _stated(trajectory: Trajectory, fact: str) -> str:
    if not trajectory.source or fact not in trajectory.source:
        raise BadInput(
            f"Cannot split by {fact}: {trajectory.task} names none. Use --split-by family."
        )
    return str(trajectory.source[fact])


def _time(trajectory: Trajectory) -> float:
    text = _stated(trajectory, "time")
    if text.replace(".", "", 1).isdecimal():
        return float(text) / (1000 if float(text) > _LARGEST_TIME_IN_SECONDS else 1)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise BadInput(
            f"Cannot split by time: {trajectory.task} has {text!r:.40}, which is neither"
            " ISO 8601 nor a Unix time."
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
