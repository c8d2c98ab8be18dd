"""`agentsynth generate`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH

if TYPE_CHECKING:
    from agentsynth.generate import Generation

_METHODS = ["self-instruct", "evol", "backtranslate", "paraphrase", "scenario"]
_TASKS_SHOWN, _LONGEST_EXAMPLE = 10, 160


@click.command("generate", short_help="Have a model propose new tasks, and keep those that hold.")
@click.argument("scenario", type=PATH)
@click.option("--method", type=click.Choice(_METHODS, case_sensitive=False), required=True)
@click.option("--model", metavar="M", required=True, help="Proposes the tasks.")
@click.option("--judge", metavar="M", help="Votes on them. Best another model.  [default: --model]")
@options.base_url
@click.option("--proposals", metavar="N", type=COUNT, help="[default: 20]")
@click.option("--repairs", metavar="N", type=click.IntRange(0, 10), help="For each.  [default: 2]")
@click.option("--cases", metavar="N", type=COUNT, help="Plain ones for each task.  [default: 8]")
@click.option("--document", metavar="FILE", type=PATH, help="backtranslate: text to ask about.")
@click.option("--messages", metavar="FILE", type=PATH, help="paraphrase: real users' messages.")
@click.option("--run", metavar="RUN", type=PATH, help="scenario: aim at its uncovered groups.")
@click.option(
    "--against", metavar="EVAL", type=PATH, multiple=True, help="Evaluation items: never seeds."
)
@options.seed
@options.sandbox
@click.option("--concurrency", metavar="C", type=COUNT, help="Proposals at once.  [default: 8]")
@click.option("--out", metavar="DIR", type=PATH, required=True, help="A scenario folder to write.")
def command(
    scenario: Path, model: str, judge: str | None, base_url: str | None, **rest: Any
) -> None:
    """Grow new tasks from those of SCENARIO, or with --method scenario from its tools alone.

    Every proposal is executed in the sandbox, must pass `check`, and is voted on. Running the same
    command again asks the models only what they have not answered yet.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.errors import BadInput
    from agentsynth.generate import generate

    proposer = options.endpoint("--model", model, base_url)
    if proposer is None:
        raise BadInput("The reference agent cannot propose tasks. Name a model with --model.")
    with progress_bar() as progress:
        generation = generate(
            scenario,
            model=proposer,
            judge=options.endpoint("--judge", judge, base_url),
            progress=progress,
            **{name: value for name, value in rest.items() if value is not None},
        )
    _print(generation)


def _print(generation: "Generation") -> None:
    from agentsynth.cli.display import console, printable, table

    screen, counts = console(), generation.counts

    def say(text: str, style: str = "") -> None:
        screen.print(printable(text), style=style, soft_wrap=True)

    yields = table(f"Of {counts['proposed']:,} proposals", "Without repair", "With repair")
    for label, key in (("passed check", "passed_check"), ("accepted", "accepted")):
        found = counts[f"{key}_without_repair"], counts[key]
        yields.add_row(label, *(f"{n:,} ({n / counts['proposed']:.0%})" for n in found))
    screen.print(yields, "")
    for reason, number in generation.dropped.items():
        example = next(each.evidence for each in generation.outcomes if each.reason == reason)
        say(f"{number:,} dropped as {reason}: {' '.join(example.split())[:_LONGEST_EXAMPLE]}")
    for outcome in [each for each in generation.outcomes if not each.reason][:_TASKS_SHOWN]:
        say(f"{outcome.name}: {outcome.request}", "green")
    for note in generation.notes:
        say(note)
    if generation.judge_fooled:
        say(
            f"The judge passed a spoilt copy of {generation.judge_fooled} of"
            f" {generation.judge_tested} tasks. Of those, only the most plainly worded were kept."
            " Run this again with a stronger --judge: the proposals are stored.",
            "yellow",
        )
    say(f"Every proposal, with its reason, is in {Path(generation.out, 'proposals.jsonl')}")
    if not generation.scenario:
        say("No task was accepted, so no scenario was written.", "bold")
        return
    say(f"{counts['accepted']:,} tasks, {counts['cases']:,} cases in {generation.scenario}", "bold")
    say(f"Read them, then:\n  agentsynth simulate {shlex.quote(generation.out)}")
