import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from agentsynth.regress import regress
from agentsynth.sandbox.backends import LocalBackend
from tests import till
from tests.stub_server import StubServer, call, say

TASK = till.STATUS_TASK | {
    "slots": till.varied(till.REFUND_TASK)["slots"],
    "say": "I paid {{ amount }}. What is the status of order {{ order }}?",
}


@dataclass
class Project:
    """Plain and `rate_limit` tasks, a baseline's path, and a model that a test can spoil."""

    folder: Path
    stub: StubServer

    def __post_init__(self):
        self.baseline, self.scenarios = self.folder / "baseline.json", self.folder / "s"
        self.write()
        self.stub.answer = self.careful

    def write(self, task=TASK, **fields):
        defaults = {"modes": ["rate_limit"], "mix": {"language": {"zh": 0}}}
        till.write(self.scenarios, task, **defaults | fields)

    def regress(self, **options):
        defaults = {"model": self.stub.endpoint(), "sandbox": "local"}
        return regress(self.scenarios, self.baseline, **defaults | options)

    @staticmethod
    def careful(body):
        if status := re.search("shipped|packed|held", body["messages"][-1]["content"] or ""):
            return say(f"It is {status[0]}.")
        request = next(each["content"] for each in body["messages"] if each["role"] == "user")
        return call("get_order", order_id=re.search(r"410\d", request)[0])

    @classmethod
    def impatient(cls, body):
        """Gives up at the first error."""
        last = body["messages"][-1]
        stuck = last["role"] == "tool" and "balance" not in last["content"]
        return say("No luck.") if stuck else cls.careful(body)


@pytest.fixture
def project(tmp_path, stub, needs_local, monkeypatch):
    monkeypatch.setattr(LocalBackend, "problem", lambda _: None)  # probed once, by needs_local
    return Project(tmp_path, stub)
