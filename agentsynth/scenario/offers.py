"""The tools that an MCP server or an OpenAPI document offers, and which of them are taken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jsonschema import Draft202012Validator, SchemaError

from agentsynth.records import Json
from agentsynth.scenario.document import Document, Where, suggestion
from agentsynth.scenario.spec import Effect, ToolSpec

MAX_TOOLS = 256  # from one source


@dataclass
class Offer:
    original_name: str
    effect: Effect | None  # None: its source does not say
    schema: Json = field(default_factory=dict)
    how: Json = field(default_factory=dict)  # for the worker
    problem: str = ""  # why it cannot be used

    @property
    def name(self) -> str:
        """As model APIs accept it."""
        return re.sub(r"[^A-Za-z0-9_-]", "_", self.original_name)[:64]


def taken(offers: list[Offer], source: ToolSpec, document: Document, at: Where) -> Iterator[Offer]:
    """Those that the scenario wants, each with its effect settled."""
    names = [offer.name for offer in offers]
    for key, listed in (("only", source.only), ("effects", source.effects)):
        for name in sorted(set(listed) - set(names)):
            document.complain((*at, key), f"there is no tool `{name}`. {suggestion(name, names)}")
    wanted = [offer for offer in offers if not source.only or offer.name in source.only]
    if not offers or len(wanted) > MAX_TOOLS:
        fix = " Choose some with `only`." * bool(offers)
        document.complain(at, f"offers {len(wanted)} tools, not 1 to {MAX_TOOLS}.{fix}")
        return
    if not (any(offer.effect for offer in offers) or source.effects or source.visible):
        document.complain(
            at,
            "the server does not say which of its tools only read. List them, as in"
            f" `effects: {{{names[0]}: read}}`. The rest are taken to write.",
        )
    for offer in wanted:
        if problem := offer.problem or _schema_problem(offer.schema["parameters"]):
            document.complain(at, f"`{offer.name}`: {problem}. Leave it out with `only`.")
            continue
        properties = offer.schema["parameters"]["properties"].items()
        offer.how |= {
            "effect": source.effects.get(offer.name) or offer.effect or "write",
            "visible": source.visible,
            "defaults": {
                name: each["default"]
                for name, each in properties
                if isinstance(each, dict) and each.get("default") is not None
            },
        }
        yield offer


def _schema_problem(parameters: Json) -> str:
    try:
        Draft202012Validator.check_schema(parameters)
    except SchemaError as error:
        return f"its schema is not valid at {error.json_path}: {error.message[:200]}"
    return ""
