"""Where a model is served and how to sample from it."""

import os
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from agentsynth.records import Json, Record

KEY_VARIABLE = "AGENTSYNTH_API_KEY"
_MAY_SEE_OPENAI_KEY = {"api.openai.com", "localhost", "127.0.0.1", "::1"}


class Endpoint(Record):
    model: str
    base_url: str
    key_env: str | None = None  # the name of the variable; the key itself is never stored
    temperature: float | None = None  # None leaves the server's default
    max_tokens: int = 4096
    timeout: float = 600
    retries: int = 5
    extra: Json = Field(default_factory=dict)  # merged into every chat request

    @field_validator("base_url")
    @classmethod
    def _normalise(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"{url!r} is not a URL such as http://localhost:8000/v1")
        if parts.password or parts.query:
            raise ValueError(f"keep credentials out of the URL, and set {KEY_VARIABLE} instead")
        url = url.rstrip("/").removesuffix("/chat/completions")
        return url if parts.path.strip("/") else f"{url}/v1"

    @property
    def is_openai(self) -> bool:
        return urlsplit(self.base_url).hostname == "api.openai.com"

    def key(self) -> str | None:
        """OPENAI_API_KEY goes to other hosts only when `key_env` names it."""
        if self.key_env:
            return os.environ.get(self.key_env)
        trusted = urlsplit(self.base_url).hostname in _MAY_SEE_OPENAI_KEY
        return os.environ.get(KEY_VARIABLE) or (os.getenv("OPENAI_API_KEY") if trusted else None)
