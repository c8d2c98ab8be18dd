"""What a request ends in, whichever backend takes it."""

from dataclasses import dataclass

from agentsynth.errors import InfrastructureError
from agentsynth.records import Turn, Usage

FILTERED = "content_filter"  # a finish reason: the server stopped the model for what it wrote


@dataclass(frozen=True, slots=True)
class Reply:
    turn: Turn
    finish_reason: str
    usage: Usage

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in ("length", "repetition", FILTERED)


class ModelDown(InfrastructureError):
    """A passing fault that outlasted the retries."""


class ModelRefused(InfrastructureError):
    """A fault that no retry can mend, such as a wrong key or model name."""


class ContextOverflow(Exception):
    """The conversation outgrew the model's context."""


class UnparseableOutput(Exception):
    """The server could not parse what the model wrote, and did not return it."""
