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


@click.command(
    "generate",
    short_help="Have a model propose new tasks, and keep those that hold.",
    epilog=options.MODELS,
)
@click.argument("scenario", type=PATH)
@click.option(
    "--method",
    metavar="METHOD",
    type=click.Choice(_METHODS, case_sensitive=False),
    required=True,
    help=f"How to propose: {', '.join(_METHODS)}.",
)
@click.option("--model", metavar="M", required=True, help="Proposes the tasks.")
@click.option(
    "--judge", metavar="M", help="Votes on them; best a stronger model.  [default: --model]"
)
@options.base_url
@click.option("--proposals", metavar="N", type=COUNT, help="Tasks to ask for.  [default: 20]")
@click.option(
    "--repairs",
    metavar="N",
    type=click.IntRange(0, 10),
    help="Retries of a refused one.  [default: 2]",
)
@click.option("--cases", metavar="N", type=COUNT, help="Plain cases of each task.  [default: 8]")
@click.option("--document", metavar="FILE", type=PATH, help="For backtranslate: text to ask about.")
@click.option(
    "--messages",
    metavar="FILE",
    type=PATH,
    help="For paraphrase: real users' messages, as a style.",
)
@click.option(
    "--run",
    metavar="RUN",
    type=PATH,
    help="For scenario: aim at the groups of this mined run that no task covers.",
)
@options.against
@options.seed
@options.sandbox
@click.option("--concurrency", metavar="N", type=COUNT, help="Proposals at once.  [default: 8]")
@click.option(
    "--out", metavar="DIR", type=PATH, required=True, help="The scenario folder to write."
)
def command(
    scenario: Path, model: str, judge: str | None, base_url: str | None, **choices: Any
) -> None:
    """Grow new tasks from those of SCENARIO, or with --method scenario from its tools alone.

    Every proposal is executed in the sandbox, must pass `check`, and is voted on. Running the same
    command again asks the models only what they have not answered yet.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.generate import generate

    with progress_bar() as progress:
        generation = generate(
            scenario,
            model=options.endpoint("--model", model, base_url),
            judge=options.endpoint("--judge", judge, base_url),
            progress=progress,
            **options.given(choices),
        )
    _print(generation, choices["against"])


def _print(generation: "Generation", against: tuple[Path, ...]) -> None:
    from agentsynth.cli.display import console, say, table

    counts = generation.counts
    yields = table(f"Of {counts['proposed']:,} proposals", "Without repair", "With repair")
    for label, key in (("passed check", "passed_check"), ("accepted", "accepted")):
        found = counts[f"{key}_without_repair"], counts[key]
        yields.add_row(label, *(f"{n:,} ({n / counts['proposed']:.0%})" for n in found))
    console().print(yields, "")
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
    simulate = ["agentsynth", "simulate", generation.out, *options.as_against(against)]
    say(f"Read them, then:\n  {shlex.join(simulate)}")
