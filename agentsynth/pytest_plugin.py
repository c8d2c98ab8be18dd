"""The `agentsynth_regress` fixture.

pytest loads this in every project that has agentsynth installed, so until a test asks for the
fixture it imports nothing else.
"""

import os
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from agentsynth.regress import Comparison


class RegressionNote(UserWarning):
    """Something to know about a suite that passed, such as that it is too small."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("agentsynth")
    group.addoption("--agentsynth-model", metavar="M", help="The agent's model, or `reference`.")
    group.addoption("--agentsynth-base-url", metavar="URL", help="The server of that model.")
    group.addoption("--agentsynth-agent", metavar="MODULE:FACTORY", help="Your own agent.")
    group.addoption("--agentsynth-system", metavar="FILE", help="Replaces the system text.")
    group.addoption("--agentsynth-update", action="store_true", help="Rewrite the baselines.")


@pytest.fixture
def agentsynth_regress(pytestconfig: pytest.Config) -> Callable[..., "Comparison"]:
    """Call with (scenarios, baseline) to run `agentsynth regress`, and fail the test as it would.

    Paths are relative to pytest's root directory. Keywords go to `agentsynth.regress.regress`.
    """
    from agentsynth.cli.options import agent_model
    from agentsynth.errors import AgentsynthError
    from agentsynth.regress import regress, wording
    from agentsynth.text.printable import printable

    option, root = pytestconfig.option, pytestconfig.rootpath

    def compare(
        scenarios: str | os.PathLike[str], baseline: str | os.PathLike[str], **choices: Any
    ) -> "Comparison":
        choices |= {name: root / choices[name] for name in ("system", "out") if choices.get(name)}
        given = {"agent": option.agentsynth_agent, "system": option.agentsynth_system}
        choices |= {name: value for name, value in given.items() if value}
        name, base_url = option.agentsynth_model, option.agentsynth_base_url
        if not name and (base_url or not (choices.get("agent") or choices.get("model"))):
            pytest.fail("Name the model to test with --agentsynth-model.", pytrace=False)
        if not (update := option.agentsynth_update):
            choices.pop("per_mode", None)  # the size of the suite, should it be written
        try:
            if name or "model" not in choices:
                choices["model"] = agent_model("--agentsynth-model", name, base_url)
            result = regress(root / scenarios, root / baseline, update=update, **choices)
        except AgentsynthError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        if result.errored or result.failed:
            parts = [wording.headline(result)]
            for finding, failure in wording.failures(result):
                parts += [finding, wording.transcript(failure)] if failure else [finding]
            pytest.fail(printable("\n\n".join([*parts, *wording.remarks(result)])), pytrace=False)
        for remark in wording.remarks(result):
            warnings.warn(printable(remark), RegressionNote, stacklevel=2)
        return result

    return compare
