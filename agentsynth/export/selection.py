"""The examples that a run offers for each objective."""

from collections import defaultdict
from collections.abc import Iterator

from agentsynth.errors import BadInput, CheckFailed
from agentsynth.export.example import Example, LeftOut
from agentsynth.export.pairs import Mistake, action, situations
from agentsynth.export.trainers.base import json_text
from agentsynth.gate.leaks import secret, template_token
from agentsynth.gate.review import void_by_now
from agentsynth.records import Trajectory
from agentsynth.store import Run
from agentsynth.store.gatings import Gating, kept_turns, latest_gating
from agentsynth.store.ledger import Ledger

REJECTED = "rejected_in_review"


def usable_gating(run: Run) -> Gating:
    gating = latest_gating(run)
    again = f"Run `agentsynth gate {run.folder}`."
    if gating is None:
        raise BadInput(f"{run.folder} has not been through the gate. {again}")
    if gating.stale:
        raise BadInput(f"{run.folder} has changed since it went through the gate. {again}")
    if gating.void:
        raise CheckFailed(f"The gate made this batch void, so it cannot be exported: {gating.void}")
    if void := void_by_now(run, gating):
        raise CheckFailed(f"Reviews have made this batch void, so it cannot be exported: {void}")
    return gating


def _standing_turns(run: Run) -> Iterator[tuple[Trajectory, list[int], list[int]]]:
    """The gate's kept turns: those that still stand, and those that a person rejected since."""
    ledger = Ledger(run.folder)
    for trajectory, turns in kept_turns(run):
        rejected = list(filter(ledger.marks(trajectory.id).rejects, turns))
        yield trajectory, [turn for turn in turns if turn not in rejected], rejected


def demonstrations(run: Run, *, whole: bool) -> Iterator[Example]:
    for trajectory, turns, rejected in _standing_turns(run):
        # A format that writes on past the last target must stop short of a rejected turn.
        end = min((turn for turn in rejected if turn > max(turns, default=0)), default=None)
        shown = (
            trajectory.model_copy(update={"turns": trajectory.turns[:end]}) if end else trajectory
        )
        for targets in [turns] if whole and turns else ([turn] for turn in turns):
            yield Example(shown, targets)
        for turn in rejected:
            yield Example(trajectory, [turn], unfit=LeftOut(REJECTED, _WHY[REJECTED]))


def preferences(run: Run, mistakes: list[Mistake]) -> Iterator[Example]:
    """Each mistake against the first kept turn made in the same situation; alone if none was."""
    waiting: dict[str, list[Mistake]] = defaultdict(list)
    kept = _kept_actions(run, mistakes)
    ledger = Ledger(run.folder)
    for mistake in mistakes:
        comparable = mistake.situation in kept and mistake.action not in kept[mistake.situation]
        if comparable and not ledger.marks(mistake.trajectory).rejects(mistake.turn):
            waiting[mistake.situation].append(mistake)
        else:
            yield _negative(run, mistake, kept, ledger, alone="no_right_turn_to_compare")
    for trajectory, turns, _ in _standing_turns(run) if waiting else ():
        before = list(situations(trajectory))
        for turn in turns:
            for mistake in waiting.pop(before[turn], ()):
                wrong = _load(run, mistake).turns[mistake.turn]
                yield Example(trajectory, [turn], rejected=wrong, wrong_because=mistake.grounds)


def judgements(run: Run, mistakes: list[Mistake], gating: Gating) -> Iterator[Example]:
    """Kept turns as desirable, and mistakes as undesirable."""
    yield from demonstrations(run, whole=False)
    kept = _kept_actions(run, mistakes)
    # Failed runs skip the gate. Only a context that a kept turn shares is known to be clean.
    alone = "not_decontaminated" if "decontaminate" in gating.reasons else ""
    ledger = Ledger(run.folder)
    yield from (_negative(run, mistake, kept, ledger, alone=alone) for mistake in mistakes)


_WHY = {
    REJECTED: "a person rejected it",
    "also_a_kept_turn": "a passing run did the same in the same situation",
    "no_right_turn_to_compare": "no kept turn has the same context",
    "not_decontaminated": "its context was never compared with the evaluation sets",
}


def _negative(
    run: Run, mistake: Mistake, kept: dict[str, set[str]], ledger: Ledger, *, alone: str
) -> Example:
    """`alone` is the reason to leave it out if no kept turn shares its situation."""
    example = Example(
        _load(run, mistake), [mistake.turn], desirable=False, wrong_because=mistake.grounds
    )
    right = kept.get(mistake.situation)
    reason = alone if right is None else "also_a_kept_turn" if mistake.action in right else ""
    if ledger.marks(mistake.trajectory).rejects(mistake.turn):
        reason = REJECTED
    if reason:
        example.unfit = LeftOut(reason, _WHY[reason])
    return example


def _kept_actions(run: Run, mistakes: list[Mistake]) -> dict[str, set[str]]:
    """What kept turns did in each situation in which a mistake was made."""
    wanted = {mistake.situation for mistake in mistakes}
    kept: dict[str, set[str]] = {}
    for trajectory, turns, _ in _standing_turns(run) if wanted else ():
        before = list(situations(trajectory))
        for turn in turns:
            if before[turn] in wanted:
                kept.setdefault(before[turn], set()).add(action(trajectory.turns[turn]))
    return kept


def _load(run: Run, mistake: Mistake) -> Trajectory:
    trajectory = run.trajectory(mistake.trajectory)
    assert trajectory is not None
    return trajectory


def screen(example: Example) -> None:
    """Raise LeftOut for an example that no format may have."""
    if example.trajectory.split == "held_out":
        raise LeftOut("held_out", f"{example.trajectory.family} is kept for evaluation")
    if example.unfit:
        raise example.unfit
    if not example.wrong_because:
        return
    wrong = example.rejected or example.target
    if wrong.unfaithful:
        raise LeftOut(wrong.unfaithful, "the record is not what the model saw and wrote")
    if any(call.malformed for call in wrong.calls):
        raise LeftOut("malformed_call", "a template cannot print broken arguments as written")
    if not wrong.calls and not wrong.content.strip():
        raise LeftOut("empty", "the wrong turn has neither text nor a call")
    unseen = [wrong.message()] if example.rejected else [*example.prompt(), wrong.message()]
    text = json_text(unseen)
    if defect := secret(text) or template_token(text):
        raise LeftOut(defect.reason, defect.evidence)
