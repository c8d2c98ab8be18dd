"""`agentsynth edit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentsynth.cli import options
from agentsynth.cli.options import EXISTING_FILE, PATH

if TYPE_CHECKING:
    from agentsynth.edit import Summary

_BAR = 40  # characters, for the fullest bin


@click.command("edit", short_help="Make semi-synthetic text by resampling its easiest tokens.")
@click.argument("data", type=PATH)
@click.option(
    "--model",
    required=True,
    metavar="M",
    help="Scores the tokens: hf:ID, vllm:ID, or a name at --base-url.",
)
@options.base_url
@click.option("--out", required=True, metavar="FILE", type=PATH, help="The edited copy.")
@click.option(
    "--p",
    metavar="P",
    default=0.99,
    show_default=True,
    help="Select tokens at least this probable.",
)
@click.option(
    "--top-k",
    metavar="K",
    default=8,
    show_default=True,
    help="Redraw them from this many likeliest.",
)
@click.option(
    "--temperature",
    metavar="T",
    default=1.5,
    show_default=True,
    help="Higher changes more of them.",
)
@options.seed
@click.option(
    "--field", metavar="NAME", help="The field or column that holds a plain corpus's text."
)
@options.against
@click.option(
    "--config",
    type=EXISTING_FILE,
    help="The gate's settings, as YAML.  [default: a run's own]",
)
@options.as_json
def command(
    data: Path,
    model: str,
    base_url: str | None,
    out: Path,
    field: str | None,
    against: tuple[Path, ...],
    config: Path | None,
    as_json: bool,
    **sampling: Any,
) -> None:
    """Copy DATA with some of the tokens that the model finds easiest drawn again (ToEdit).

    DATA is a plain corpus, a file of conversations or a run. Calls, tool results, code, numbers,
    ids and negations are never edited.
    """
    from pydantic_core import to_json

    from agentsynth.cli.display import progress_bar, say
    from agentsynth.edit import Sampling, edit

    prior = options.endpoint("--model", model, base_url)
    with progress_bar() as progress:
        summary = edit(
            data,
            model=prior,
            out=out,
            sampling=Sampling(**sampling),
            field=field,
            against=against,
            gate=options.gate_settings(config) if config else None,
            progress=progress,
        )
    if as_json:
        click.echo(to_json(summary, indent=2))
    else:
        for line in _lines(summary, sampling["p"]):
            say(line)


def _lines(summary: "Summary", p: float) -> list[str]:
    from agentsynth.edit.resampling import BINS

    tokens = summary.tokens

    def counted(name: str, count: int) -> str:
        return f"{name:<22}{count:>12,}{count / max(tokens.scored, 1):>9.2%}"

    fullest = max(*tokens.histogram, 1)
    return [
        f"Scored {tokens.scored:,} tokens in {summary.prose}. By probability:",
        *(
            counted(f"  {low:.2f} to {high:.2f}", count)
            + "  "
            + "█" * round(_BAR * count / fullest)
            for low, high, count in zip(BINS, BINS[1:], tokens.histogram, strict=False)
        ),
        "",
        counted(f"Selected (p ≥ {p:g})", tokens.selected),
        counted("  protected", tokens.protected),
        counted(
            "  drew themselves", tokens.selected - tokens.protected - tokens.changed - tokens.undone
        ),
        counted("  undone", tokens.undone),
        counted("Changed", tokens.changed),
        "",
        f"Wrote {summary.rows:,} rows to {summary.out}; {summary.edited:,} are edited.",
        f"Edited rows were gated again by: {', '.join(summary.stages)}.",
        *(
            f"Copied {count:,} unedited: {reason} ({summary.examples[reason]})"
            for reason, count in summary.unedited.most_common()
        ),
        f"Every change is listed in {summary.log}",
    ]
