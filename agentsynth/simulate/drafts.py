"""Drafts that a generator model worked on, kept in the run.

A resumed run draws from the start again. Asking anew would cost tokens, and give other tasks.
"""

import json

from agentsynth.modes import DoesNotApply
from agentsynth.records import Json, Task, digest
from agentsynth.simulate.budget import Budget
from agentsynth.simulate.player import Player
from agentsynth.store import Run
from agentsynth.store.model_calls import ModelCalls
from agentsynth.tasks import Cell


class PaidDrafts:
    def __init__(self, run: Run, player: Player, budget: Budget) -> None:
        self._kept, self._player, self._budget = ModelCalls(run), player, budget

    async def draft(self, cell: Cell, seed: str) -> Task:
        """As `Player.draft`. The run's identity covers the model and the scenarios."""
        names = [cell.scenario.name, cell.template.name, cell.language, cell.persona, cell.modes]
        key = digest(["draft", names, cell.case and cell.case.model_dump(mode="json"), seed])
        kept = self._kept.get(key)
        outcome = json.loads(kept) if kept else await self._pay_for(key, cell, seed)
        if "refusal" in outcome:
            raise DoesNotApply(outcome["refusal"])
        return Task.model_validate(outcome["task"])

    async def _pay_for(self, key: str, cell: Cell, seed: str) -> Json:
        outcome: Json
        async with self._budget.spending("draft") as tab:
            try:
                outcome = {"task": (await self._player.draft(cell, seed)).model_dump(mode="json")}
            except DoesNotApply as why:
                outcome = {"refusal": str(why)}
            if tab.used:
                self._kept.save({key: json.dumps(outcome).encode()})
        return outcome
