"""`agentsynth export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentsynth.cli.options import COUNT, EXISTING_FILE, PATH

if TYPE_CHECKING:
    from agentsynth.export import Summary


@click.command("export", short_help="Write a run's kept samples for a trainer.")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=PATH)
@click.option(
    "--format",
    required=True,
    metavar="F",
    help="trl, llama-factory, ms-swift or text, each also with -dpo or -kto; openai, openai-dpo;"
    " tokens; atif; parquet.",
)
@click.option("--out", required=True, type=PATH, help="A folder, or a .jsonl or .parquet file.")
@click.option("--whole", is_flag=True, help="A row for each conversation, with a loss mask.")
@click.option(
    "--reasoning/--no-reasoning",
    default=True,
    help="Keep reasoning (the default), or drop it and turn the template's thinking off.",
)
@click.option(
    "--validation",
    default=0.0,
    metavar="SHARE",
    help="Set aside this share for validation, such as 0.1.",
)
@click.option(
    "--split-by",
    type=click.Choice(["family", "conversation", "user", "time"]),
    default="family",
    show_default=True,
    help="What must stay on one side of that split.",
)
@click.option(
    "--tokenizer",
    metavar="MODEL",
    help="Check every row with the chat template of this folder or Hugging Face id.",
)
@click.option(
    "--chat-template",
    type=EXISTING_FILE,
    help="A Jinja file to use in place of the tokenizer's template.",
)
@click.option(
    "--max-length",
    type=COUNT,
    metavar="TOKENS",
    help="Leave out longer rows.  [default: the tokenizer's limit]",
)
@click.option(
    "--human",
    metavar="DATA",
    multiple=True,
    type=PATH,
    help="Mix in conversations that people wrote: logs, or a run. Repeatable.",
)
@click.option(
    "--human-share",
    type=float,
    metavar="SHARE",
    help="Their share of the rows, such as 0.3.  [default: all of them]",
)
def command(runs: tuple[Path, ...], out: Path, **choices: Any) -> None:
    """Write a run's kept samples for a trainer, with a dataset card.

    Several runs, such as those of every round so far, make one dataset.
    """
    from agentsynth.cli.display import progress_bar, say
    from agentsynth.export import Options, export

    options = Options(other_runs=runs[1:], **choices)
    with progress_bar() as progress:
        summary = export(runs[0], out, options, progress)
    for line in _lines(summary):
        say(line)


def _lines(summary: "Summary") -> list[str]:
    lines = [f"Wrote {summary.rows[s]:,} rows to {path}" for s, path in summary.files.items()]
    if summary.replaced:
        lines.append(f"They replace {summary.replaced}. To combine runs, name them in one export.")
    lines += summary.mixture()
    if summary.exported != summary.rows.total():
        lines.append(f"They hold {summary.exported:,} target turns.")
    lines += (
        f"Left out {count:,}: {reason} ({summary.examples[reason]})"
        for reason, count in summary.left_out.most_common()
    )
    lines += (f"Changed {count:,} rows: {loss}" for loss, count in summary.losses.most_common())
    if summary.longest is not None:
        lines.append(f"The longest row has {summary.longest:,} tokens.")
    return [*lines, *summary.warnings(), *filter(None, [summary.advice]), f"Card: {summary.card}"]
