"""Taking tasks that a run has already stored out of training."""

import json

from agentsynth.store.run import Run


def hold_out(run: Run, tasks: list[str]) -> None:
    with run.transaction():
        for table, column in (("tasks", "id"), ("trajectories", "task")) if tasks else ():
            run.db.execute(
                f"UPDATE {table} SET data = json_set(data, '$.split', 'held_out')"
                f" WHERE {column} IN (SELECT value FROM json_each(?))",
                (json.dumps(tasks),),
            )
