"""TRL's conversational prompt-completion, preference and unpaired-preference rows."""

from agentsynth.export.example import Example, LeftOut
from agentsynth.export.floats import NUMBER_AT_RISK, Unspellable, exact_json, survives_as_written
from agentsynth.export.trainers.base import Trainer, json_text
from agentsynth.records import Json


def _sft(example: Example) -> Json:
    return _row(example, completion=[example.target.message()])


def _dpo(example: Example) -> Json:
    chosen, rejected = example.sides()
    return _row(example, chosen=[chosen.message()], rejected=[rejected.message()])


def _kto(example: Example) -> Json:
    return _row(example, completion=[example.target.message()], label=example.desirable)


def _row(example: Example, **replies: object) -> Json:
    tools = json_text(example.trajectory.tools)
    row = {"prompt": example.prompt(), **replies, "tools": tools, "meta": example.meta()}
    options = example.template_options
    return row | {"chat_template_kwargs": options} if options else row


def _pack(row: Json, example: Example, suffix: str, first: bool) -> Json:
    """In Parquet each message is typed as JSON, so that `datasets` has no types to guess."""
    if suffix == ".jsonl":
        turns = filter(None, (*example.turns, example.rejected))
        if not survives_as_written([call.arguments for turn in turns for call in turn.calls]):
            example.losses.add(NUMBER_AT_RISK)
        # If a column's first messages all have the same keys, `datasets` guesses their types, and
        # turns 1 into 1.0 and "2026-03-02" into a datetime. One odd key makes it keep them as JSON.
        for messages in row.values() if first else ():
            if isinstance(messages, list) and messages:
                messages[-1]["keep_as_json"] = True
        return row
    try:
        return {
            key: list(map(exact_json, value)) if isinstance(value, list) else value
            for key, value in row.items()
        }
    except Unspellable as number:
        raise LeftOut(
            "number_would_change",
            f"datasets cannot read the argument {number} exactly; --format text keeps it",
        ) from None


TRAINER = Trainer(
    rows={"sft": _sft, "dpo": _dpo, "kto": _kto},
    advice="Set max_length to fit the longest row: TRL's default cuts rows at 1,024 tokens.",
    suffixes=(".parquet", ".jsonl"),
    pack=_pack,
)
