"""Where a model is served and how to sample from it."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeFloat, field_serializer, field_validator, model_validator

from agentsynth.errors import BadInput
from agentsynth.records import Json, Record, digest

KEY_VARIABLE = "AGENTSYNTH_API_KEY"
OWN_BACKENDS = ("hf:", "vllm:")
_MAY_SEE_OPENAI_KEY = {"api.openai.com", "localhost", "127.0.0.1", "::1"}
# tokenizer_config.json may hold the chat template, and generation_config.json the sampling.
_MODEL_FILES = ("*.safetensors", "pytorch_model*.bin", "chat_template.jinja", "*config.json")
_SECRET_FIELD = re.compile(r"(api.?key|authorization|password|secret|access.?(key|token))$", re.I)


class Endpoint(Record):
    model: str
    base_url: str = ""  # replicas are separated by commas; none for hf: and vllm:
    key_env: str | None = None  # the name of the variable; the key itself is never stored
    temperature: float | None = None  # None leaves the server's default
    max_tokens: int = 4096
    timeout: float = 600
    retries: int = 5
    extra: Json = Field(default_factory=dict)  # merged into every chat request
    chat_template: str | None = None  # for hf: and vllm:, a Jinja file that replaces the model's
    serve_args: list[str] = Field(default_factory=list)  # for vllm:, added to `vllm serve`
    # Of a million prompt tokens, and of a million completion tokens.
    prices: tuple[NonNegativeFloat, NonNegativeFloat] | None = None

    @field_validator("base_url")
    @classmethod
    def _normalise(cls, urls: str) -> str:
        given = (url.strip() for url in urls.split(","))
        return ",".join(dict.fromkeys(_normalised(url) for url in given if url))

    @field_validator("key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name and not name.isidentifier() and name not in os.environ:
            raise ValueError("give the name of the variable that holds the key, not the key")
        return name

    @field_serializer("extra", when_used="json")
    def _fit_to_store(self, extra: Json) -> Any:
        return without_secrets(extra)

    @model_validator(mode="after")
    def _has_a_home(self) -> Self:
        if not self.base_url and not (self.model.startswith(OWN_BACKENDS) and self.source):
            raise ValueError("give a base_url, or name the model as hf:ID or vllm:ID")
        if self.chat_template and self.base_url:
            raise ValueError("chat_template is for hf: and vllm: models; a server has its own")
        if self.serve_args and self.backend != "vllm":
            raise ValueError("serve_args is for vllm: models")
        if any(each.startswith(("--api-key", "--hf-token")) for each in self.serve_args):
            raise ValueError("keep keys out of serve_args; a gated model needs HF_TOKEN")
        return self

    @property
    def backend(self) -> Literal["server", "hf", "vllm"]:
        """With a URL, even `hf:NAME` is a name on that server, as some hosts spell theirs."""
        if self.base_url:
            return "server"
        return "hf" if self.model.startswith("hf:") else "vllm"

    @property
    def source(self) -> str:
        """The folder or Hugging Face id behind `hf:` or `vllm:`."""
        name = self.model.partition(":")[2]
        return str(Path(name).expanduser()) if name.startswith("~") else name

    @property
    def urls(self) -> list[str]:
        return self.base_url.split(",")

    @property
    def is_openai(self) -> bool:
        return urlsplit(self.urls[0]).hostname == "api.openai.com"

    def sampling(self) -> Json:
        """What decides the model's answers, and is fit to store. A server's address may change."""
        settings = self.model_dump(
            mode="json", include={"model", "temperature", "max_tokens", "extra"}
        )
        if template := self.template_source():
            settings["template"] = digest(template)
        if self.backend != "server" and Path(self.source).is_dir():
            settings["weights"] = _fingerprint(Path(self.source))
        return settings

    def template_source(self) -> str | None:
        try:
            return Path(self.chat_template).read_text("utf-8-sig") if self.chat_template else None
        except (OSError, UnicodeError) as error:
            raise BadInput(f"Cannot read the chat_template of {self.model}: {error}.") from error

    def key(self) -> str | None:
        """OPENAI_API_KEY goes to other hosts only when `key_env` names it."""
        trusted = all(urlsplit(url).hostname in _MAY_SEE_OPENAI_KEY for url in self.urls)
        usual = [KEY_VARIABLE, "OPENAI_API_KEY"] if trusted else [KEY_VARIABLE]
        keys = (os.getenv(name, "").strip() for name in ([self.key_env] if self.key_env else usual))
        return next(filter(None, keys), None)


def _normalised(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"{url!r} is not a URL such as http://localhost:8000/v1")
    if parts.username or parts.password or parts.query:
        raise ValueError(f"keep credentials out of the URL, and set {KEY_VARIABLE} instead")
    url = url.rstrip("/").removesuffix("/chat/completions")
    return url if parts.path.strip("/") else f"{url}/v1"


def without_secrets(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {k: "[key]" if _SECRET_FIELD.search(k) else without_secrets(v) for k, v in value.items()}


def _fingerprint(folder: Path) -> str:
    """Training again into the same folder makes another model. Weights are sampled, for speed."""
    seen = hashlib.blake2b(digest_size=8)
    for pattern in _MODEL_FILES:
        for path in sorted(folder.glob(pattern)):
            size = path.stat().st_size
            with path.open("rb") as file:
                for offset in range(0, size, max(size // 1024, 4096)):
                    file.seek(offset)
                    seen.update(file.read(4096))
    return seen.hexdigest()
