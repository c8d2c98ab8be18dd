"""`agentsynth audit`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from agentsynth.cli import options
from agentsynth.cli.options import FILE, PATH, endpoint

if TYPE_CHECKING:
    from agentsynth.audit import Audit


@click.command("audit", short_help="Compare a dataset's variety with human text.")
@click.argument("data", type=PATH)
@click.option(
    "--reference",
    metavar="HUMAN_DATA",
    type=PATH,
    required=True,
    help="Human text to compare with.",
)
@click.option(
    "--field",
    metavar="NAME",
    help="The text of DATA: a field or column; in conversations, user, request or assistant.",
)
@click.option("--reference-field", metavar="NAME", help="The same for HUMAN_DATA.")
@click.option(
    "--model", metavar="M", help="Also compare perplexity: hf:ID, or a name on a vLLM server."
)
@options.base_url
@click.option(
    "--embeddings",
    metavar="E",
    default="english",
    show_default=True,
    help="english, multilingual, an ONNX model's folder, an endpoint as JSON, or none.",
)
@click.option(
    "--size", metavar="N", default=1000, show_default=True, help="Texts to sample from each side."
)
@options.seed
@options.as_json
@click.option("--html", type=FILE, help="Also write a page with plots.")
def command(
    data: Path,
    reference: Path,
    field: str | None,
    reference_field: str | None,
    model: str | None,
    base_url: str | None,
    embeddings: str,
    size: int,
    seed: int,
    as_json: bool,
    html: Path | None,
) -> None:
    """Say whether DATA is narrower than human text, and which phrases it over-uses.

    Each side is a run, agent logs, or a plain corpus: .txt, CSV, TSV, JSON, JSONL or Parquet.
    """
    from agentsynth.audit import audit
    from agentsynth.cli.display import progress_bar
    from agentsynth.review.page.rendering import render, require_html_name

    options.refuse_unused(base_url, model)
    if html:
        require_html_name(html)
    served = endpoint("--embeddings", embeddings, None) if embeddings.startswith("{") else None
    if Path(embeddings).is_dir():
        embeddings = str(Path(embeddings).resolve())
    with progress_bar() as progress:
        result = audit(
            data,
            reference,
            field=field,
            reference_field=reference_field,
            model=endpoint("--model", model, base_url),
            embeddings=served or (None if embeddings == "none" else embeddings),
            size=size,
            seed=seed,
            progress=progress,
        )
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _print(result)
    if html:
        render("audit.html", html, name=data.resolve().name, audit=result)
        click.echo(f"Wrote {html}", err=True)


def _print(result: "Audit") -> None:
    from agentsynth.cli.display import console, printable, say, table

    screen = console()
    for line in result.sources():
        say(line)
    measures = table(f"{result.size:,} texts of each", "Data", "Reference", "p", text="Finding")
    for each in result.measures.values():
        figures = each.shown(each.data), each.shown(each.reference), f"{each.p:.3f}"
        measures.add_row(each.title, *figures, each.finding, style="yellow" * bool(each.finding))
    phrases = table("Over-used phrase", "Data", "Reference", text="From")
    for phrase in result.over_used:
        shares = f"{phrase.share:.1%}", f"{phrase.reference_share:.1%}"
        phrases.add_row(printable(phrase.text), *shares, printable(", ".join(phrase.sources)))
    screen.print("", measures)
    for name, why in result.not_run.items():
        say(f"{name.capitalize()}: not run: {why}.", "dim")
    if phrases.row_count:
        screen.print("", phrases)
    screen.print()
    screen.print(printable(result.summary), style="bold")
