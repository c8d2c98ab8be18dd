"""The dataset card: where the rows came from, and what was taken out on the way."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version

from agentsynth.export.destination import CARD_MARK, Destination
from agentsynth.export.options import Options
from agentsynth.export.sources import Source
from agentsynth.export.summary import Summary
from agentsynth.store.gatings import Gating
from agentsynth.store.imports import imported_files, is_anonymized

_MOST_LISTED = 30


def dataset_card(
    sources: list[Source], options: Options, summary: Summary, destination: Destination
) -> str:
    run, is_mixed = sources[0].run, len(sources) > 1
    sections = [
        _front_matter(summary),
        f"# {_code(destination.name)}",
        f"{summary.rows.total():,} rows in the `{options.format}` format, exported from the run"
        f" {_code(run.folder.resolve().name)}{' and other sources' if is_mixed else ''} by"
        f" agentsynth {version('agentsynth')}.",
        *(f"**{warning}**" for warning in summary.warnings()),
        summary.advice,
        _table(
            ("Split", "File", "Rows"),
            (
                (split, _code(path.name), summary.rows[split])
                for split, path in summary.files.items()
            ),
        ),
        _settings(options, summary),
        *(_mixture(options, summary, destination) if is_mixed else ()),
        "## Lineage",
        *(part for source in sources for part in _lineage(source, named=is_mixed)),
        _counts("Written by", summary.authors),
        _counts("Outcome of the row's trajectory", summary.outcomes),
        _counts("Grounds for calling a turn wrong", summary.grounds),
        "## Funnel",
        *_funnel(sources, summary, destination),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _front_matter(summary: Summary) -> str:
    """Names the data files, so that `datasets.load_dataset(folder)` reads no others."""
    files = "".join(
        f"  - split: {split}\n    path: {json.dumps(path.name)}\n"
        for split, path in summary.files.items()
    )
    # `datasets` keys its cache on the folder's name and this config, and never looks at the files.
    # Without the digests it would serve the rows of an earlier export.
    digests = ", ".join(f"{split} {summary.digests[split]}" for split in summary.files)
    config = f"- config_name: default\n  description: SHA-256 of {digests}\n  data_files:\n{files}"
    return f"---\n{CARD_MARK}\nconfigs:\n{config}---"


def _settings(options: Options, summary: Summary) -> str:
    facts = [f"Reasoning was {'kept' if options.reasoning else 'dropped'}."]
    if options.validation:
        facts.append(f"The split is by {options.split_by}.")
    if options.tokenizer:
        facts.append(
            f"Every row was rendered with {_code(options.tokenizer)}; the longest has"
            f" {summary.longest:,} tokens."
        )
    else:
        facts.append("The rows were not checked against a chat template.")
    return " ".join(facts)


def _mixture(options: Options, summary: Summary, destination: Destination) -> list[str]:
    shares = (
        (split, origin, count, f"{count / counts.total():.1%}")
        for split, counts in summary.origins.items()
        for origin, count in counts.items()
    )
    asked = (
        f"A human share of {options.human_share:g} was asked for. " if options.human_share else ""
    )
    return [
        "## Mixture",
        _table(("Split", "Origin", "Rows", "Share"), shares),
        f"{asked}{_code(destination.origins.name)} gives each row's origin and source.",
        *map(_code, summary.notes),
    ]


def _lineage(source: Source, *, named: bool) -> list[str]:
    run = source.run
    files = imported_files(run)
    episodes = run.db.execute(
        "SELECT scenario, outcome, count(*) FROM trajectories WHERE NOT superseded GROUP BY 1, 2"
    )
    return [
        f"### {_code(source.name)}{', given as human' if source.is_human else ''}" if named else "",
        _table(
            ("Imported file", "SHA-256", "Conversations", "Rejected records"),
            ((_code(f.name), f.sha256[:16], f.conversations, f.rejected) for f in files),
        ),
        f"Personal data was {'' if is_anonymized(run) else 'not '}replaced." if files else "",
        _table(
            ("Scenario", "Outcome", "Trajectories"),
            ((_code(scenario) if scenario else "none", *rest) for scenario, *rest in episodes),
        ),
    ]


def _gate_steps(gating: Gating, name: str) -> list[tuple[object, ...]]:
    steps: list[tuple[object, ...]] = [
        ("Assistant turns of passed and unverified runs", name, gating.cut)
    ]
    for stage, reasons in gating.reasons.items():
        counts = ", ".join(f"{_code(reason)} {count:,}" for reason, count in reasons.items())
        steps.append((f"Dropped by {_code(stage)}", counts, sum(reasons.values())))
    steps += (
        (f"{_code(stage)} did not run", _code(why), "") for stage, why in gating.not_run.items()
    )
    return [*steps, ("Kept by the gate", name, gating.kept)]


def _funnel(sources: list[Source], summary: Summary, destination: Destination) -> list[str]:
    steps = [
        step
        for source in sources
        for step in _gate_steps(source.gating, _code(source.name) if len(sources) > 1 else "")
    ]
    if summary.mistakes:
        steps.append(("Turns of failed runs known to be wrong", "", summary.mistakes))
    steps += (
        ("Left out of this export", _code(reason), count)
        for reason, count in summary.left_out.most_common()
    )
    if summary.human_unused:
        steps.append(("Human rows beyond the share", "", summary.human_unused))
    steps.append(("Exported", "", summary.exported))
    listed = f"{_code(destination.left_out.name)} lists what was left out, with evidence."
    return [
        _table(("Step", "Reasons", "Samples"), steps, limit=None),
        listed if summary.left_out or summary.human_dropped else "",
        _counts("Changed to fit the format", summary.losses),
    ]


def _counts(title: str, counts: Counter[str]) -> str:
    return _table((title, "Rows"), ((_code(name), n) for name, n in counts.most_common()))


def _table(
    header: tuple[str, ...], rows: Iterable[Iterable[object]], limit: int | None = _MOST_LISTED
) -> str:
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    if not cells:
        return ""
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells[:limit])]
    if limit and len(cells) > limit:
        lines.append(f"\nAnd {len(cells) - limit:,} more.")
    return "\n".join(lines)


def _code(text: str) -> str:
    """Names come from logs. In a code span they can be no link, image, tag or table cell."""
    plain = "".join(character if character.isprintable() else " " for character in text[:200])
    return f"`{re.sub('[`|]', ' ', plain).strip() or '?'}`"
