"""Mining imported logs, which can be read but not played again."""

from dataclasses import replace

from agentsynth.concurrency import run_blocking
from agentsynth.mine.coverage import UNEXPLAINED, BadLog, group_logs
from agentsynth.mine.detectors import CORRECTED
from agentsynth.mine.leads import Lead
from agentsynth.mine.selection import rejections
from agentsynth.mine.sorting import sort
from agentsynth.mine.symptoms import REJECTED
from agentsynth.mine.workshop import Workshop
from agentsynth.models import Endpoint

# These say that something went wrong, and not what.
_VAGUE = (UNEXPLAINED.title, REJECTED, CORRECTED)


def mine_logs(shop: Workshop, model: Endpoint | None) -> list[Lead]:
    rejected, bad_logs = rejections(shop.run), []
    shop.progress.start("Reading logs")
    for trajectory in shop.selection.trajectories():
        if (log := BadLog.of(trajectory, rejected.get(trajectory.id))).signs:
            bad_logs.append(log)
        shop.progress.advance()
    vague = [log.trajectory for log in bad_logs if all(s.title in _VAGUE for s in log.signs)]
    if vague and model:
        read = run_blocking(sort(model, shop.run, vague, shop.progress))
        shop.notes.append(f"{model.model} sorted {len(read):,} of {len(vague):,} bad cases.")
        bad_logs = [
            replace(log, signs=[read[log.trajectory]]) if log.trajectory in read else log
            for log in bad_logs
        ]
    elif vague:
        shop.not_run.append(
            f"No model sorted the {len(vague):,} bad cases that no rule explains (--model)."
        )
    if any(len(log.signs) > 1 for log in bad_logs):
        shop.notes.append(f"Some of the {len(bad_logs):,} bad cases are in several groups.")
    leads = group_logs(bad_logs, shop.scenarios)
    if leads and not shop.scenarios:
        shop.not_run.append("No variants were made: they need tasks that can run (--scenarios).")
    shop.spawn_alone([(lead, shop.variants_for(lead)) for lead in leads])
    return leads
