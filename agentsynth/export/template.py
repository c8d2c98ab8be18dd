"""A model's own tokenizer and chat template, without torch or transformers."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.export.example import LeftOut
from agentsynth.records import Json

_FILES = ["tokenizer.json", "tokenizer_config.json", "chat_template.jinja"]
_NO_LIMIT = 10**9  # configs spell "unknown" as 1e30


class ChatTemplate:
    def __init__(self, tokenizer: str, template: Path | None = None) -> None:
        """`tokenizer` is a folder or a Hugging Face id; `template` replaces its own."""
        folder = Path(tokenizer) if Path(tokenizer).is_dir() else _download(tokenizer)
        try:
            config = json.loads((folder / "tokenizer_config.json").read_text("utf-8-sig"))
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            source = template.read_text("utf-8-sig") if template else _own_template(folder, config)
        except Exception as error:  # tokenizers raises nothing narrower
            raise BadInput(
                f"Cannot load the tokenizer {tokenizer}: {error}. It needs tokenizer.json and"
                " tokenizer_config.json."
            ) from error
        if not source:
            raise BadInput(f"{tokenizer} has no chat template. Give one with --chat-template.")
        try:
            self._template = _environment().from_string(source)
        except TemplateError as error:
            raise BadInput(f"The chat template is not valid Jinja: {error}.") from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokens = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in config.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        limit = config.get("model_max_length") or _NO_LIMIT
        self.max_length: int | None = int(limit) if limit < _NO_LIMIT else None
        self.eos: str = self._tokens.get("eos_token", "")
        bos = self._tokens.get("bos_token", "")
        # What the tokenizer puts before any plain text by itself.
        adds_bos = self._tokenizer.encode("a").ids[:1] == [self._tokenizer.token_to_id(bos)]
        self.implicit_bos: str = bos if adds_bos else ""

    def render(self, messages: list[Json], tools: list[Json], **options: object) -> str:
        try:
            return self._template.render(
                messages=messages,
                tools=tools or None,
                **self._tokens | {"add_generation_prompt": False} | options,
            )
        except (TemplateError, TypeError, ValueError) as error:
            raise LeftOut("template_refused", f"the chat template says: {error}") from error

    def tokens(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids


def _own_template(folder: Path, config: Json) -> str:
    if (folder / "chat_template.jinja").exists():
        return (folder / "chat_template.jinja").read_text("utf-8")
    template = config.get("chat_template") or ""
    if isinstance(template, str):
        return template
    named = {entry["name"]: entry["template"] for entry in template}
    return str(named.get("tool_use") or named["default"])


def _download(model: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=_FILES))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise BadInput(
            f"{model} is neither a folder nor a model that you can read on Hugging Face."
            " Check the name; a gated model needs HF_TOKEN."
        ) from error
    except OSError as error:
        raise InfrastructureError(
            f"Cannot download the tokenizer {model} ({str(error).splitlines()[0]})."
            " Check the name, or give a folder."
        ) from error


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's tokens for transformers, and prints nothing."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _environment() -> ImmutableSandboxedEnvironment:
    """Set up as transformers does, since templates are written against it."""

    def refuse(message: str) -> NoReturn:
        raise TemplateError(message)

    def to_json(value: object, ensure_ascii: bool = False, **options: Any) -> str:
        return json.dumps(value, ensure_ascii=ensure_ascii, **options)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _GenerationTag]
    )
    environment.filters["tojson"] = to_json
    environment.globals.update(raise_exception=refuse, strftime_now=datetime.now().strftime)
    return environment
