"""A report, for the terminal."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from rich.table import Table

from agentsynth.cli.display import console, printable, say, table
from agentsynth.errors import CheckFailed
from agentsynth.report import Report, Tally

_SHOWN_REASONS = 3


def print_summary(report: Report, folder: Path) -> None:
    screen = console()
    episodes = report.episodes
    outcomes = ("passed", "failed", "errored", "unverified")
    counts = ", ".join(f"{n} {name}" for name in outcomes if (n := getattr(episodes, name)))
    setting = f" (agent: {report.model}, sandbox: {report.sandbox})" if report.model else ""
    screen.print(printable(f"{episodes.total} episodes{setting}: {counts or 'none'}"), style="bold")
    for line in _sampling(report):
        say(line)
    for part in (*_rates(report), _failures(report), _funnel(report), _wording(report)):
        if part.row_count:
            screen.print()
            screen.print(part)
    screen.print()
    for line in _remarks(report):
        say(line, "yellow")
    if report.samples.kept and not report.void:
        say(f"{report.samples.kept} samples in {folder / 'samples.jsonl'}", "bold green")
    say("Next:")
    for line in _next_steps(report, folder):
        say(f"  {line}")


def refuse_void(report: Report) -> None:
    if report.void:
        raise CheckFailed(f"The batch is void, and cannot be exported. {report.void}")


def print_coverage(report: Report) -> None:
    """A table for each scenario: episodes by task, and by mode, language and persona."""
    screen = console()
    for scenario in report.scenarios:
        prefix = f"{scenario}/"
        tasks = {
            k.removeprefix(prefix): v for k, v in report.coverage.items() if k.startswith(prefix)
        }
        numbered = [f"{number} {name}" for number, name in enumerate(tasks, 1)]
        grid = table(scenario, *map(str, range(1, len(tasks) + 1)))
        values = {value for counts in tasks.values() for value in counts}
        for value in sorted(values, key=lambda each: (":" in each, each)):
            grid.add_row(value, *(str(counts.get(value, "·")) for counts in tasks.values()))
        screen.print(grid)
        screen.print(", ".join(numbered), style="dim", end="\n\n")


def _sampling(report: Report) -> Iterator[str]:
    if len(report.sampled_for) > 1:
        counts = (
            f"{why.replace('_', ' ')} {each.total}" for why, each in report.sampled_for.items()
        )
        yield f"Played for: {', '.join(counts)}. Pass rates count the first batch alone."
    if len(report.pass_hat_k) > 1:
        for sign, chances in (("^", report.pass_hat_k), ("@", report.pass_at_k)):
            yield "  ".join(f"pass{sign}{k} {chance:.3f}" for k, chance in chances.items())
    if report.never_passed:
        yield f"{report.never_passed:.0%} of the tasks never passed."
    if report.tokens_per_kept_sample:
        yield f"{report.tokens_per_kept_sample:,.0f} tokens for each kept sample."


def _rates(report: Report) -> Iterator[Table]:
    for title, tallies in (("Scenario", report.scenarios), ("Failure mode", report.modes)):
        rates = table(title, "Episodes", "Passed", "Failed", "Errored", "Pass rate")
        for name, tally in tallies.items():
            counts = (tally.total, tally.passed, tally.failed, tally.errored)
            rates.add_row(printable(name), *map(str, counts), _rate(tally))
        yield rates


def _rate(tally: Tally) -> str:
    return "-" if tally.pass_rate is None else f"{tally.pass_rate:.0%}"


def _failures(report: Report) -> Table:
    causes = table("First failed check", "Episodes", text="Example")
    for cause in report.failures:
        causes.add_row(printable(cause.reason), str(cause.count), printable(cause.example))
    return causes


def _funnel(report: Report) -> Table:
    samples = report.samples
    funnel = table("Gate", "Dropped", "Left", text="Why")
    left = samples.cut
    funnel.add_row("assistant turns", "", str(left), "")
    for stage, reasons in samples.reasons.items():
        left -= samples.dropped[stage]
        why = [f"{reason} {count}" for reason, count in reasons.items()]
        more = ["…"] * (len(why) > _SHOWN_REASONS)
        shown = printable(", ".join(why[:_SHOWN_REASONS] + more))
        funnel.add_row(printable(stage), str(samples.dropped[stage]), str(left), shown)
    for stage, reason in samples.not_run.items():
        funnel.add_row(stage, "", "", printable(f"not run: {reason}"), style="dim")
    return funnel


def _wording(report: Report) -> Table:
    wording = table("Wording", "Distinct-2", "Repeated", text="Commonest phrase")
    for role, variety in report.variety.items():
        pairs = f"{variety.distinct['2']:.0%}" if "2" in variety.distinct else "-"
        commonest = "".join(f"{each.share:.0%} {each.cited()}" for each in variety.phrases[:1])
        wording.add_row(role, pairs, f"{variety.repeated:.0%}", printable(commonest))
    return wording


def _remarks(report: Report) -> Iterator[str]:
    if report.sandbox == "none":
        yield "Tools ran as plain processes, with no isolation."
    if report.model == "reference":
        yield "The reference agent plays the scenarios' own solutions; its samples say so."
    if report.episodes.unverified:
        yield f"{report.episodes.unverified} episodes have no reward: their samples are unverified."
    if report.unreadable_records:
        yield f"{report.unreadable_records} records could not be read; see rejected.jsonl."
    if report.idle_modes:
        idle = ", ".join(f"{mode} {count}" for mode, count in report.idle_modes.items())
        yield f"Not counted for their mode, which the episode never reached: {idle}."
    if report.unclassified_turns:
        yield f"The user could not classify {report.unclassified_turns} turns; none is a sample."
    for error in report.errors:
        yield f"{error.count} errored, {error.reason}: {error.example}"
    yield from report.notes
    if report.void:
        yield f"The batch is void: {report.void}"


def _next_steps(report: Report, folder: Path) -> Iterator[str]:
    run, data = shlex.quote(str(folder)), shlex.quote(f"data/{folder.resolve().name}")
    outages = [error for error in report.errors if error.reason != "broken_solution"]
    if report.model and (outages or "gate" in report.samples.not_run):
        yield "agentsynth simulate ...  # the same command again finishes the run"
    yield f"agentsynth review {run}"
    if report.episodes.failed:
        yield f"agentsynth mine {run} --out mined"
    if report.samples.kept and not report.void:
        yield f"agentsynth export {run} --format trl --out {data}"
    if report.model == "reference":
        yield "agentsynth simulate SCENARIOS --model NAME --base-url http://localhost:8000/v1"
