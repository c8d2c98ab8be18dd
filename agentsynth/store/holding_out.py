"""What a run has stored, and keeps out of training."""

import json
from collections.abc import Iterator

from agentsynth.records import Trajectory
from agentsynth.store.run import Run


def hold_out(run: Run, tasks: list[str]) -> None:
    with run.transaction():
        for table, column in (("tasks", "id"), ("trajectories", "task")) if tasks else ():
            run.db.execute(
                f"UPDATE {table} SET data = json_set(data, '$.split', 'held_out')"
                f" WHERE {column} IN (SELECT value FROM json_each(?))",
                (json.dumps(tasks),),
            )


def held_out_trajectories(run: Run) -> Iterator[Trajectory]:
    found = run.db.execute(
        "SELECT id FROM trajectories WHERE NOT superseded"
        " AND instr(data, 'held_out') AND json_extract(data, '$.split') = 'held_out'"
    )
    return filter(None, (run.trajectory(name) for (name,) in found.fetchall()))
