"""What `--agent` and `--system` name, as data that can be sent to another process."""

import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from agentsynth.agent.own import Factory, OwnAgent, described
from agentsynth.agent.policies import REFERENCE, ModelPolicy, Policy, ScriptedPolicy
from agentsynth.agent.sources import sources
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.models import Client, Endpoint
from agentsynth.records import Json, digest
from agentsynth.scenario import Scenario
from agentsynth.scenario.document import read_text, suggestion
from agentsynth.scenario.spec import SystemSpec

AGENT, SYSTEM = "the agent", "the --system text"  # keys of a run's identity
_LONGEST_SYSTEM = 1 << 20
_SIGNATURE = "A factory takes `tools`, and may take `system` and `model`"


@dataclass(frozen=True)
class Setup:
    """The default is our own loop around the model, with each scenario's system text."""

    agent: str | Factory | None = None
    system: str | None = None
    folder: str = ""  # where the agent's module is looked for first

    @classmethod
    def of(
        cls,
        agent: str | Factory | None,
        system: StrPath | None,
        model: Endpoint | None,
    ) -> Self:
        """Read the file `system`, import the agent, and refuse what could not take effect."""
        setup = cls(agent, None if system is None else _read(Path(system)), str(Path.cwd()))
        if agent is not None:
            _check(setup._label, setup._factory(), model is not None, system is not None)
        return setup

    def applied(self, scenarios: list[Scenario]) -> list[Scenario]:
        if self.system is None:
            return scenarios
        changed = {"the system text": digest(self.system)}
        return [
            replace(
                each,
                spec=each.spec.model_copy(update={"system": SystemSpec(text=self.system)}),
                system=self.system,
                fingerprint=each.fingerprint | changed,
            )
            for each in scenarios
        ]

    def policy(self, client: Client | None) -> Policy | OwnAgent:
        if self.agent is None:
            return ModelPolicy(client) if client else ScriptedPolicy()
        factory = self._factory()
        takes = frozenset(_parameters(factory))
        name = self.name(client.endpoint if client else None)
        return OwnAgent(name, factory, takes, client, self.system)

    def name(self, model: Endpoint | None) -> str:
        if self.agent is None:
            return model.model if model else REFERENCE
        return f"{self._label} with {model.model}" if model else self._label

    def identity(self) -> Json:
        """Empty for the default, so that other runs keep their identity."""
        found = {} if self.system is None else {SYSTEM: digest(self.system)}
        if self.agent is not None:
            found[AGENT] = digest([self._label, sources(self._label.partition(":")[0])])
        return found

    @property
    def _label(self) -> str:
        if isinstance(self.agent, str):
            return self.agent
        named: Any = getattr(self.agent, "func", self.agent)  # what a `partial` wraps
        return f"{named.__module__}:{getattr(named, '__qualname__', type(named).__name__)}"

    def _factory(self) -> Factory:
        if callable(self.agent):
            return self.agent
        module, _, name = self._label.partition(":")
        if not all(part.isidentifier() for part in (*module.split("."), name)):
            raise BadInput(
                f"--agent {self.agent} is not like my_agent:build or agents.support:build:"
                " a module, as `import` names it, and a function in it."
            )
        if self.folder not in sys.path:
            sys.path.insert(0, self.folder)
        try:
            found = vars(importlib.import_module(module))
        except (Exception, SystemExit) as error:
            raise BadInput(
                f"--agent {self.agent}: importing {module} from {self.folder} failed."
                f" {described(error)}"
            ) from None
        if name not in found:
            functions = [each for each, value in found.items() if inspect.isfunction(value)]
            raise BadInput(f"--agent: {module} has no `{name}`. {suggestion(name, functions)}")
        if not callable(factory := found[name]):
            raise BadInput(
                f"--agent {self.agent} is not a function. Name one that builds the agent around"
                f" the sandbox's tools. {_SIGNATURE}."
            )
        return factory  # type: ignore[no-any-return]


def _read(path: Path) -> str:
    if not path.is_file():
        raise BadInput(f"--system names a file, and there is none at {str(path)[:200]}.")
    if path.stat().st_size > _LONGEST_SYSTEM:
        raise BadInput(f"{path} is over 1 MB, which is too long for a system text.")
    if not (text := read_text(path).strip()):
        raise BadInput(f"{path} is empty. Write the system text in it, or leave --system out.")
    return text


def _parameters(factory: Callable[..., Any]) -> dict[str, bool]:
    """The keywords that it takes, and whether each is required."""
    found: dict[str, bool] = {}
    for each in inspect.signature(factory).parameters.values():
        if each.kind is each.VAR_KEYWORD:
            return dict.fromkeys(("tools", "system", "model"), False) | found
        if each.kind is not each.VAR_POSITIONAL:
            found[each.name] = each.default is each.empty
    return found


def _check(label: str, factory: Factory, has_model: bool, has_system: bool) -> None:
    takes = _parameters(factory)
    required = {name for name, needed in takes.items() if needed}
    if "tools" not in takes or required - {"tools", "system", "model"}:
        raise BadInput(f"--agent {label} takes ({', '.join(takes)}). {_SIGNATURE}.")
    if "model" in required and not has_model:
        raise BadInput(f"--agent {label} takes a `model`. Name one with --model.")
    for name, given in (("model", has_model), ("system", has_system)):
        if given and name not in takes:
            raise BadInput(
                f"--agent {label} takes no `{name}`, so --{name} would have no effect."
                " Add the parameter, or leave the option out."
            )
