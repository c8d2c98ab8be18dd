"""Mining imported logs, which can be read but not played again."""

from dataclasses import replace

from agentsynth.concurrency import run_blocking
from agentsynth.mine.allocation import allocate
from agentsynth.mine.detectors import CORRECTED
from agentsynth.mine.leads import Lead
from agentsynth.mine.log_groups import UNEXPLAINED, BadLog, group_logs
from agentsynth.mine.selection import rejections
from agentsynth.mine.sorting import sort
from agentsynth.mine.symptoms import REJECTED
from agentsynth.mine.workshop import Workshop
from agentsynth.models import Endpoint

# These say that something went wrong, and not what.
_VAGUE = (UNEXPLAINED.title, REJECTED, CORRECTED)


def mine_logs(workshop: Workshop, model: Endpoint | None) -> list[Lead]:
    rejected, bad_logs = rejections(workshop.run), []
    workshop.progress.start("Reading logs")
    for trajectory in workshop.selection.trajectories():
        if (log := BadLog.of(trajectory, rejected.get(trajectory.id))).signs:
            bad_logs.append(log)
        workshop.progress.advance()
    vague = [log.trajectory for log in bad_logs if all(s.title in _VAGUE for s in log.signs)]
    if vague and model:
        read = run_blocking(sort(model, workshop.run, vague, workshop.progress))
        workshop.notes.append(f"{model.model} sorted {len(read):,} of {len(vague):,} bad cases.")
        bad_logs = [
            replace(log, signs=[read[log.trajectory]]) if log.trajectory in read else log
            for log in bad_logs
        ]
    elif vague:
        workshop.not_run.append(
            f"No model sorted the {len(vague):,} bad cases that no rule explains (--model)."
        )
    if any(len(log.signs) > 1 for log in bad_logs):
        workshop.notes.append(f"Some of the {len(bad_logs):,} bad cases are in several groups.")
    leads = group_logs(bad_logs, workshop.scenarios)
    if leads and not workshop.scenarios:
        workshop.not_run.append(
            "No variants were made: they need tasks that can run (--scenarios)."
        )
    workshop.spawn_alone(allocate(leads, workshop.variants))
    return leads
