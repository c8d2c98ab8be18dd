"""Talking to OpenAI-compatible servers."""

from agentsynth.models.client import (
    Client,
    ContextOverflow,
    ModelDown,
    ModelRefused,
    Reply,
    UnparseableOutput,
)
from agentsynth.models.endpoint import Endpoint

__all__ = [
    "Client",
    "ContextOverflow",
    "Endpoint",
    "ModelDown",
    "ModelRefused",
    "Reply",
    "UnparseableOutput",
]
