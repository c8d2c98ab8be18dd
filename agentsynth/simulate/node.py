"""A worker on a node of a cluster: a LocalPlayer that is called from afar."""

import traceback
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agentsynth.cluster import Parcel
from agentsynth.models.metering import Meter
from agentsynth.records import Json, Usage
from agentsynth.sandbox import choose_backend
from agentsynth.simulate.kit import Kit
from agentsynth.simulate.player import open_player
from agentsynth.simulate.programs import require_programs
from agentsynth.tasks import Cell


def by_name(cell: Cell) -> Json:
    """A worker has the scenarios already, and they may be large."""
    return vars(cell) | {"scenario": cell.scenario.name, "template": cell.template.name}


class Worker:
    """Errors are returned, so that all that Ray raises is about the worker itself."""

    async def open(self, parcel: Parcel) -> Exception | None:
        self._stack = AsyncExitStack()
        try:
            kit: Kit = await parcel.checked()
            scenarios = kit.unpacked(Path(self._stack.enter_context(TemporaryDirectory())))
            kit.require_the_same_agent()
            backend = choose_backend(kit.sandbox, trusted=False)
            require_programs(scenarios, backend)
            self._scenarios = {scenario.name: scenario for scenario in scenarios}
            opening = open_player(scenarios, kit.roles, backend)
            self._player = await self._stack.enter_async_context(opening)
        except Exception as error:
            await self.close()
            return _with_its_traceback(error)
        return None

    async def call(self, method: str, first: Any, second: Any) -> tuple[Any, dict[str, Usage]]:
        if method == "draft":
            scenario = self._scenarios[first["scenario"]]
            template = scenario.templates[first["template"]]
            first = Cell(**first | {"scenario": scenario, "template": template})
        meter = Meter()
        with meter.running():
            try:
                return await getattr(self._player, method)(first, second), meter.used
            except Exception as error:
                return _with_its_traceback(error), meter.used

    async def close(self) -> None:
        await self._stack.aclose()


def _with_its_traceback(error: Exception) -> Exception:
    error.add_note("On the node:\n" + "".join(traceback.format_tb(error.__traceback__)))
    return error
