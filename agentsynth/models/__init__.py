"""Talking to models: on OpenAI-compatible servers, on a vLLM of our own, or in this process."""

from agentsynth.models.client import Client
from agentsynth.models.endpoint import Endpoint
from agentsynth.models.replies import (
    ContextOverflow,
    ModelDown,
    ModelRefused,
    Reply,
    UnparseableOutput,
)
from agentsynth.models.sharing import keep_loaded

__all__ = [
    "Client",
    "ContextOverflow",
    "Endpoint",
    "ModelDown",
    "ModelRefused",
    "Reply",
    "UnparseableOutput",
    "keep_loaded",
]
