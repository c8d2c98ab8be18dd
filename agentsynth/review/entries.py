"""The lines of the overview: a figure, and the filter that finds what it counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from rich.text import Text

from agentsynth.report import FIRST_BATCH, Tally
from agentsynth.report.figures import Figures, funnel, read_figures, weakest_first
from agentsynth.review.desk import Desk
from agentsynth.review.search import OUTCOMES, term
from agentsynth.review.style import (
    BLUE,
    GREEN,
    MUTED,
    OUTCOME_COLOURS,
    RED,
    YELLOW,
    bar,
    fit,
    indent,
    line,
    text,
    wrap,
)
from agentsynth.store import Run
from agentsynth.store.gatings import Gating
from agentsynth.store.groups import latest_groups
from agentsynth.store.reviews import samples_behind

_NARROWEST_LABEL = 22
_FIGURES_WIDTH = 15


@dataclass(frozen=True, slots=True)
class Figure:
    label: str
    count: str
    query: str | None
    share: float | None = None
    colour: str = ""
    wraps: bool = False

    def draw(self, width: int) -> list[Text]:
        spare = width - _FIGURES_WIDTH - _NARROWEST_LABEL
        bar_width = min(spare * 2 // 3, 24) if spare > 6 else 0
        figures = line((f"{self.count:>10}", MUTED if self.label.startswith(" ") else ""))
        if self.share is not None:
            figures += line((f"{self.share:>5.0%}", self.colour))
            if bar_width:
                figures += line(" ", *bar(self.share, bar_width - 1, self.colour))
        label = line((self.label, MUTED if self.label.startswith(" ") else ""))
        room = width - _FIGURES_WIDTH - bar_width
        first, *rest = wrap(label, room) if self.wraps else [label]
        return [fit(first, room) + figures, *indent(rest, line("  "))]


@dataclass(frozen=True, slots=True)
class Prose:
    words: str
    style: str = MUTED
    query: str | None = None

    def draw(self, width: int) -> list[Text]:
        return wrap(text(self.words, self.style), width)


Entry = Figure | Prose


def read_entries(run: Run, desk: Desk) -> tuple[list[Entry], list[Entry]]:
    """The left column is about the agent, and the right one about the data."""
    figures, gating = read_figures(run), desk.gating
    agent = [
        *_section("Episodes", _episodes(figures.episodes)),
        *_section("Pass rate by scenario", _rates("scenario", figures.scenarios)),
        *_section("Pass rate by failure mode", _rates("mode", figures.modes)),
    ]
    if 0 < sum(each.total for each in figures.scenarios.values()) < figures.episodes.total:
        agent.append(Prose("\nRates leave out extra rollouts, which go to the hard tasks."))
    data = [
        *_warnings(run, gating),
        *_section("Gate", _gate(gating)),
        *_section("Review", _review(desk)),
        *_section("Mined groups", _groups(run)),
        *_section("First failed check", _failed_checks(figures)),
        *_section("Cost in tokens", _cost(figures, gating)),
    ]
    return agent, data


def _section(title: str, entries: Iterator[Entry]) -> list[Entry]:
    found = list(entries)
    return [Prose(f"\n{title}", f"bold {BLUE}"), *found] if found else []


def _episodes(episodes: Tally) -> Iterator[Entry]:
    yield Figure("all", f"{episodes.total:,}", "")
    for outcome in OUTCOMES:
        if count := getattr(episodes, outcome):
            share, colour = count / episodes.total, OUTCOME_COLOURS[outcome]
            yield Figure(outcome, f"{count:,}", term("outcome", outcome), share, colour)


def _rates(key: str, tallies: dict[str, Tally]) -> Iterator[Entry]:
    for name, tally in weakest_first(tallies):
        rate = tally.pass_rate
        colour = GREEN if rate is None or rate >= 0.8 else YELLOW if rate >= 0.5 else RED
        query = f"{term(key, name)} for:{FIRST_BATCH}"
        yield Figure(name, f"{tally.total:,}", query, rate, colour)


def _warnings(run: Run, gating: Gating | None) -> Iterator[Entry]:
    if gating is None:
        return
    if gating.void:
        yield Prose(f"\nThe batch is void: {gating.void}", RED)
    if gating.stale:
        yield Prose("\nEpisodes were added after the samples were gated.", YELLOW)
    if behind := samples_behind(run, gating):
        yield Prose(f"\n{behind}", YELLOW)


def _gate(gating: Gating | None) -> Iterator[Entry]:
    if gating is None:
        yield Prose("The gate has not run yet.")
        return
    cut = gating.cut or 1
    yield Figure("assistant turns", f"{gating.cut:,}", "outcome:passed,unverified", 1, BLUE)
    for stage, dropped, left in funnel(gating):
        count = f"−{dropped:,}" if dropped else "0"
        yield Figure(stage, count, term("stage", stage), left / cut, BLUE)
        for reason, count_of_reason in gating.reasons[stage].items():
            yield Figure(f"  {reason}", f"{count_of_reason:,}", term("reason", f"{stage}/{reason}"))
    yield Figure("kept", f"{gating.kept:,}", "is:kept", gating.kept / cut, GREEN)
    if gating.not_run:
        yield Prose(f"not run: {', '.join(gating.not_run)}")


def _review(desk: Desk) -> Iterator[Entry]:
    ledger = desk.ledger
    asked = [(name, turn) for name, turns in desk.questions.items() for turn in turns]
    if asked:
        answered = sum(ledger.marks(name).verdict(turn) is not None for name, turn in asked)
        done = f"{answered}/{len(asked)}"
        yield Figure("queued by the gate", done, "is:queued", answered / len(asked), BLUE)
    verdicts = [marks.verdicts() for marks in ledger.by_trajectory.values()]
    yield Figure("accepted", f"{verdicts.count({'accept'}):,}", "is:accepted")
    yield Figure("rejected", f"{sum('reject' in each for each in verdicts):,}", "is:rejected")
    tags = Counter(
        tag
        for marks in ledger.by_trajectory.values()
        for tag in {each.text for each in marks.decisions if each.kind == "tag"}
    )
    yield from (Figure(f"#{tag}", f"{n:,}", term("tag", tag)) for tag, n in tags.most_common())


def _groups(run: Run) -> Iterator[Entry]:
    for group in latest_groups(run):
        yield Figure(group.title, f"{len(group.members):,}", term("group", group.id), wraps=True)
        if group.cause.conditions:
            yield Prose(f"  {group.cause}")


def _failed_checks(figures: Figures) -> Iterator[Entry]:
    for check, count in figures.failed_checks.most_common():
        query = f"outcome:failed {term('check', check)}"
        yield Figure(check, f"{count:,}", query, count / figures.episodes.failed, RED)


def _cost(figures: Figures, gating: Gating | None) -> Iterator[Entry]:
    prompt, completion = figures.tokens.prompt_tokens, figures.tokens.completion_tokens
    if prompt or completion:
        yield Figure("prompt", _short(prompt), "")
        yield Figure("completion", _short(completion), "")
        if gating and gating.kept:
            yield Figure("per kept sample", _short((prompt + completion) // gating.kept), "is:kept")


def _short(count: int) -> str:
    return f"{count:,}" if count < 10_000_000 else f"{count / 1e6:,.0f} M"
