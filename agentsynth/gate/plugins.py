"""Users' own stages: a function of one sample, or a subclass of Stage."""

import pkgutil
import runpy
from collections.abc import Callable, Iterator
from typing import Any

from agentsynth.errors import BadInput
from agentsynth.gate.settings import STAGES
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict
from agentsynth.records import Sample

Plugin = Callable[[Sample], Defect | None] | type[Stage]


def load_plugin(reference: str) -> Plugin:
    source, _, name = reference.rpartition(":")
    try:
        found: Any = (
            runpy.run_path(source)[name]
            if source.endswith(".py")
            else pkgutil.resolve_name(reference)
        )
    except Exception as error:
        raise BadInput(
            f"Cannot load the plug-in {reference} ({type(error).__name__}: {error})."
            " Name it as file.py:name or module:name."
        ) from error
    if not callable(found):
        raise BadInput(f"The plug-in {reference} must be a function or a subclass of Stage.")
    plugin: Plugin = found
    return plugin


class PluginStage(Stage):
    """A plug-in that crashes stops the gate: it has not said that the samples are good."""

    def __init__(self, plugin: Plugin) -> None:
        self.name = getattr(plugin, "name", None) or getattr(plugin, "__name__", "plugin")
        if self.name in (*STAGES, "cutting", "review", "import"):
            raise BadInput(f"A plug-in is named {self.name}, like a built-in stage. Rename it.")
        self._stage = plugin() if isinstance(plugin, type) else _EachSample(plugin)
        if type(self._stage).finish is not Stage.finish:
            raise BadInput(
                f"The plug-in {self.name} has a `finish`, which would come too late to drop"
                " anything. Give each verdict from `check`."
            )

    def check(self, batch: list[Candidates]) -> list[Verdict]:
        try:
            verdicts = list(self._stage.check(batch))
        except Exception as error:
            raise BadInput(
                f"The plug-in {self.name} raised {error!r}. Fix it and rerun."
            ) from error
        in_batch = {candidates.trajectory.id for candidates in batch}
        for sample, defect in verdicts:
            if str(sample).rpartition(":")[0] not in in_batch or not isinstance(sample, str):
                raise BadInput(
                    f"The plug-in {self.name} named {sample!r:.80}, which it cannot drop."
                    " Name the `id` of a sample in the batch that it was given."
                )
            if not isinstance(defect, Defect):
                raise BadInput(f"The plug-in {self.name} gave {defect!r}, not a Defect or None.")
        return verdicts

    def notes(self) -> Iterator[str]:
        yield from self._stage.notes()


class _EachSample(Stage):
    def __init__(self, function: Callable[[Sample], Defect | None]) -> None:
        self._function = function

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        for candidates in batch:
            for sample in candidates.samples():
                if (defect := self._function(sample)) is not None:
                    yield sample.id, defect
