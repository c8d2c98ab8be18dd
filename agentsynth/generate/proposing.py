"""Two ways to a plan: the model invents one, or it writes the request for calls that have run."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import ValidationError

from agentsynth.generate.asking import TEXT, Dialogue, prompt, record_of
from agentsynth.generate.bench import Bench
from agentsynth.generate.candidates import Condition, Origin
from agentsynth.generate.placeholders import Values, field_of, listed, mentioned
from agentsynth.generate.plans import MOST_CALLS, Plan, Source, Trace
from agentsynth.generate.prose import LANGUAGES
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.writing import NO_VALUES, TaskWriter, point_of, shown, slots_to_say
from agentsynth.records import Json
from agentsynth.text.values import names_an_id

_INVENTING = """You write tasks for an agent with these tools:
{tools}
{policy}A task has the user's `request`, the `calls` that serve it, and in `tell` the results \
that the request asks for, if any. {no_values}"""
_DESCRIBING = f"""You are shown what an agent did for a user. Write the message in which the user \
asked for exactly that, in everyday words. {NO_VALUES}"""
_DESCRIBED = [
    (
        "Did: move_booking(id={booking}, day={day}): Move a booking.\nUse {booking}, {day}.",
        {"request": "Could you move my booking {booking} to {day}?"},
    ),
    (
        "Did: get_booking(id={booking}): Show a booking.\nTold the user: the room\nUse {booking}.",
        {"request": "Which room is {booking} in?"},
    ),
    (
        "Did: cancel_booking(id={booking}): Cancel a booking.\n"
        "Only if: nights is less than {limit}\nUse {booking}, {limit}.",
        {"request": "If booking {booking} is for less than {limit} nights, cancel it."},
    ),
]
_SHAPE = 'Answer as {"request": "", "calls": [{"tool": "", "args": {}}], "tell": []}.'
_MOST_TOLD = 3


@dataclass(frozen=True)
class Ground:
    """A source, with the tools that are known to run on it."""

    source: Source
    traces: dict[str, Trace]

    @property
    def values(self) -> Values:
        return {k: v for trace in self.traces.values() for k, v in trace.values().items()}


async def grounds(bench: Bench, sources: list[Source]) -> list[Ground]:
    return [Ground(source, await bench.runner.survey(source, "survey")) for source in sources]


def inventing(
    bench: Bench,
    name: str,
    origin: Origin,
    ground: Ground,
    examples: list[Plan],
    wish: str,
    vet: Callable[[Plan], None] = lambda _: None,
) -> TaskWriter:
    scenario, source = bench.scenario, ground.source
    tools = "\n".join(map(signature, scenario.schemas.values()))
    policy = f"Its policy: {scenario.system}\n" * bool(scenario.system)
    system = _INVENTING.format(tools=tools, policy=policy, no_values=NO_VALUES)
    told = {n: 0 for trace in ground.traces.values() for n in news(trace)}
    question = (
        f"Results, for `tell` only if asked for: {listed(told)}.\n"
        f"The user knows {listed(source.slots)}.\n{wish}{_in(source)}"
    )
    calls = [
        _call_schema(bench, tool, ground.values)
        for tool in scenario.schemas
        if tool not in source.barred
    ]
    results = {"enum": [f"{{{each}}}" for each in told]} if told else TEXT
    schema = record_of(
        request=TEXT,
        calls={"type": "array", "items": {"anyOf": calls}, "minItems": 1, "maxItems": MOST_CALLS},
        tell={"type": "array", "items": results, "maxItems": _MOST_TOLD},
    )

    async def read(dialogue: Dialogue) -> Plan:
        try:
            plan = Plan.model_validate({"tell": []} | await dialogue.answer())
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise Refusal("unreadable", f"`{where}`: {first['msg']}. {_SHAPE}") from None
        plan.request, plan.tell = " ".join(plan.request.split()), list(dict.fromkeys(plan.tell))
        vet(plan)
        return plan

    opening = prompt(system, [("Write a task.", each.model_dump()) for each in examples], question)
    return TaskWriter(
        bench, name, origin, source, Dialogue(bench.asker, opening, schema, name), read
    )


def describing(
    bench: Bench,
    name: str,
    origin: Origin,
    source: Source,
    trace: Trace,
    tell: list[str],
    condition: Condition | None = None,
    hint: str = "",
) -> TaskWriter:
    schemas = bench.scenario.schemas
    told = " and ".join(f"the {field_of(each).replace('_', ' ')}" for each in mentioned(tell))
    lines = [
        *(f"Did: {shown(call)}: {purpose(schemas[call.tool])}" for call in point_of(trace, tell)),
        told and f"Told the user: {told}",
        f"Only if: {condition}" if condition else "",
        hint,
        f"Use {listed(slots_to_say(source, trace.calls, condition))}.{_in(source)}",
    ]

    async def read(dialogue: Dialogue) -> Plan:
        return Plan(**await dialogue.texts(), calls=trace.calls, tell=tell)

    # A small model that has seen a condition puts one into every request.
    examples = _DESCRIBED if condition else _DESCRIBED[:-1]
    opening = prompt(_DESCRIBING, examples, "\n".join(filter(None, lines)))
    dialogue = Dialogue(bench.asker, opening, record_of(request=TEXT), name)
    return TaskWriter(bench, name, origin, source, dialogue, read, condition)


def news(trace: Trace) -> list[str]:
    """Results worth asking for: not those that echo what the user has said."""
    given = [slot.value for slot in trace.slots.values() if not slot.is_number]
    return [name for name, each in trace.fit_to_tell().items() if each.value not in given]


def _in(source: Source) -> str:
    return f" Write the request in {LANGUAGES[source.language]}." * (source.language != "en")


def signature(schema: Json) -> str:
    arguments = ", ".join(schema["parameters"].get("properties", {}))
    return f"{schema['name']}({arguments}): {purpose(schema)}"


def purpose(schema: Json) -> str:
    return str(schema.get("description", "")).partition("\n")[0]


def _call_schema(bench: Bench, tool: str, values: Values) -> Json:
    """Where a server enforces it, ids and numbers can only be placeholders."""
    parameters = bench.scenario.schemas[tool]["parameters"]
    arguments = {}
    for name, schema in parameters.get("properties", {}).items():
        names = bench.runner.fitting(tool, name, values) if names_an_id(name) else []
        if schema.get("type") in ("integer", "number"):
            names = [each for each, value in values.items() if value.is_number]
        if "enum" in schema or schema.get("type") == "boolean":
            arguments[name] = {key: schema[key] for key in ("type", "enum") if key in schema}
        elif names:
            arguments[name] = {"enum": [f"{{{each}}}" for each in names]}
        elif schema.get("type") in ("array", "object"):
            arguments[name] = {"anyOf": [TEXT, {"type": schema["type"]}]}
        else:
            arguments[name] = TEXT
    args = record_of(**arguments) | {"required": parameters.get("required", [])}
    return record_of(tool={"const": tool}, args=args)
