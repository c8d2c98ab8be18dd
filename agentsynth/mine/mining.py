"""`mine`: a run in; groups of bad cases, and a scenario folder aimed at them, out."""

from contextlib import ExitStack
from pathlib import Path

from agentsynth.agent import Policy, Setup
from agentsynth.agent.own import Factory
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.mine.episodes import lead_of_episode, mine_episodes
from agentsynth.mine.log_groups import BadLog, group_logs
from agentsynth.mine.logs import mine_logs
from agentsynth.mine.symptoms import Symptom
from agentsynth.mine.workshop import Workshop
from agentsynth.models import Endpoint
from agentsynth.progress import SILENT, Progress
from agentsynth.store import Run
from agentsynth.store.groups import Group, Mining, add_mining

_VARIANTS = 24


def mine(
    run: StrPath,
    *,
    out: StrPath,
    scenarios: StrPath | None = None,
    model: Endpoint | Policy | None = None,
    agent: str | Factory | None = None,
    system: StrPath | None = None,
    variants: int = _VARIANTS,
    episodes: int = 600,
    seed: int = 0,
    sandbox: str | None = None,
    progress: Progress = SILENT,
) -> Mining:
    """Group a run's bad cases, find their causes, and write variants of them to `out`.

    There are `variants` for each cause on average, and more for one with more bad cases.

    On a simulated run, `model`, or `agent` around it, plays at most `episodes` experiments, under
    the text in the file `system` or else the run's own. On logs, `model` sorts the bad cases that
    no rule explains. The result is also stored in the run. `out` is made only if there are cases
    to put in it.
    """
    setup = Setup.of(agent, system, model if isinstance(model, Endpoint) else None)
    with Run.open(Path(run), write=True) as opened:
        workshop = Workshop(opened, scenarios, Path(out), variants, seed, sandbox, progress, setup)
        if workshop.simulated:
            leads = mine_episodes(workshop, model, episodes)
        elif agent or system:
            raise BadInput("Logs cannot be played again. Leave out --agent and --system.")
        elif model is None or isinstance(model, Endpoint):
            leads = mine_logs(workshop, model)
        else:
            raise BadInput("Logs cannot be played again. To sort them, pass an Endpoint.")
        groups = sorted((lead.group for lead in leads), key=lambda group: -len(group.members))
        has_cases = any(group.training_cases + group.held_out_cases for group in groups)
        mining = Mining(
            out=str(Path(out).resolve()) if has_cases else "",
            groups=groups,
            logs=workshop.selection.logs,
            not_run=workshop.not_run,
            notes=workshop.selection.notes() + workshop.notes,
        )
        add_mining(opened, mining)
        return mining


def spawn_variants(
    run: Run | StrPath,
    trajectory_id: str,
    out_dir: StrPath,
    *,
    scenarios: StrPath | None = None,
    variants: int = _VARIANTS,
    sandbox: str | None = None,
) -> Group:
    """Add variants of one trajectory's task to a folder. Needs no model, and changes no run.

    The group that is returned counts the cases that the folder now has for the trajectory, so
    asking twice adds nothing. It blocks: call it from a thread, with the run's path.
    """
    with ExitStack() as stack:
        opened = run if isinstance(run, Run) else stack.enter_context(Run.open(Path(run)))
        workshop = Workshop(opened, scenarios, Path(out_dir), variants, 0, sandbox, SILENT, Setup())
        trajectory = workshop.selection.one(trajectory_id)
        chosen = Symptom("Chosen by hand", None, "")
        if workshop.simulated:
            lead = lead_of_episode(workshop, trajectory, chosen)
        elif workshop.scenarios:
            lead = group_logs([BadLog.of(trajectory, chosen)], workshop.scenarios)[0]
        else:
            raise BadInput(
                "A log has no task to vary. Map it onto one: agentsynth mine RUN --scenarios DIR."
            )
        workshop.spawn_alone([(lead, variants)])
        if lead.group.uncovered:
            raise BadInput(f"{trajectory_id} has no variants. {lead.group.uncovered}")
        return lead.group
