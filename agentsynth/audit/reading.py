"""The texts of a run, of logs or of a plain corpus."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from agentsynth.errors import BadInput
from agentsynth.formats.assemble import Supplied
from agentsynth.formats.corpus import Side, holds_conversations, read_corpus, side_of
from agentsynth.formats.folders import log_files
from agentsynth.formats.importing import read_trajectories
from agentsynth.formats.log import BadRecord
from agentsynth.formats.recognise import file_records
from agentsynth.gate.leaks import redact
from agentsynth.progress import Progress
from agentsynth.records import Json, Trajectory
from agentsynth.store import Run, is_run
from agentsynth.text.phrases import LONGEST_TEXT, Text
from agentsynth.variety import spoken

TURNS = ("user", "request", "assistant")
_KEPT = 20_000  # units held in memory, at most twice over


class Corpus:
    """One random text of each unit: a row, or all the conversations of a task.

    The texts within a unit resemble each other, and the test needs independent ones.
    """

    def __init__(self, path: Path, field: str, seed: str, side: Side | None = None) -> None:
        self.path, self.field, self.side = path, field, side
        self.read = 0
        self.left_out: Counter[str] = Counter()
        self._seed, self._rng = seed, Random(seed)
        # By unit: the lot that orders it, how many texts it has had, and one of them.
        self._units: dict[str, tuple[float, int, Text]] = {}
        self._highest_lot = 1.0

    def add(self, unit: str, texts: list[Text]) -> None:
        self.read += len(texts)
        if not texts:
            self.left_out["with no such text"] += 1
            return
        lot, seen, kept = self._units.get(unit) or (Random(self._seed + unit).random(), 0, texts[0])
        if lot > self._highest_lot:
            return
        if (choice := self._rng.randrange(seen + len(texts))) < len(texts):
            shown = redact(texts[choice].text.strip()[: 2 * LONGEST_TEXT])[:LONGEST_TEXT]
            kept = replace(texts[choice], text=shown)
        self._units[unit] = lot, seen + len(texts), kept
        if len(self._units) > 2 * _KEPT:
            self._highest_lot /= 2
            self._units = {k: v for k, v in self._units.items() if v[0] <= self._highest_lot}

    def texts(self) -> list[Text]:
        """In a random order."""
        return [text for _, _, text in sorted(self._units.values(), key=lambda unit: unit[0])]

    def by_script(self) -> dict[bool, list[Text]]:
        """Those that have words, by whether they are in Chinese."""
        texts: dict[bool, list[Text]] = {False: [], True: []}
        for text in self.texts():
            if text.tokens:
                texts[text.unspaced].append(text)
            else:
                self.left_out["with no words"] += 1
        return texts


def read_both(
    data: Path,
    reference: Path,
    fields: tuple[str | None, str | None],
    seed: int,
    progress: Progress,
) -> tuple[Corpus, Corpus]:
    """A side whose field is not named follows the other: requests with requests, and so on."""
    paths, talks = (data, reference), (holds_conversations(data), holds_conversations(reference))

    def read(which: int, side: Side | None) -> Corpus:
        path, name, dice = paths[which], fields[which], f"{seed}/{which}"
        progress.start(f"Reading {path}")
        if talks[which] and (turns := (name or side or "user").lower()) in TURNS:
            return _conversations(path, turns, dice, progress)
        if is_run(path):
            raise BadInput(f"{path} is a run, whose fields are {', '.join(TURNS)}. Name one.")
        return _rows(path, name, side, dice, progress)

    # Whichever says more about the side leads: a named field, or else a plain corpus.
    first = int(not fields[0] and bool(fields[1] or talks == (True, False)))
    leader = read(first, None)
    follower = read(1 - first, leader.side)
    ours, theirs = (follower, leader) if first else (leader, follower)
    if all(talks) and not any(fields) and _mostly_same(ours, theirs):
        return read(0, "assistant"), read(1, "assistant")  # two sets of answers to one set of asks
    return ours, theirs


def _mostly_same(ours: Corpus, theirs: Corpus) -> bool:
    mine, others = ({text.text for text in corpus.texts()} for corpus in (ours, theirs))
    return 2 * len(mine & others) > len(mine)


def _rows(path: Path, name: str | None, side: Side | None, seed: str, progress: Progress) -> Corpus:
    corpus, names = Corpus(path, "", seed), dict[str, None]()
    for number, row in enumerate(read_corpus(path, name, side or "assistant")):
        corpus.add(str(number), [Text(text) for text in row.texts.values()])
        names[row.field] = None
        progress.advance()
    corpus.field = ", ".join(f"column {n}" if n.isdecimal() else n or "lines" for n in names)
    corpus.side = side_of(next(iter(names)))
    return corpus


def _conversations(path: Path, turns: str, seed: str, progress: Progress) -> Corpus:
    side: Side = "assistant" if turns == "assistant" else "user"
    corpus = Corpus(path, "first requests" if turns == "request" else f"{side} turns", seed, side)
    for unit, trajectory in _trajectories(path, corpus):
        if trajectory.outcome in ("failed", "errored"):
            corpus.left_out["that failed or errored"] += 1
        else:
            corpus.add(unit, spoken(trajectory, side)[: 1 if turns == "request" else None])
        progress.advance()
    return corpus


def _trajectories(path: Path, corpus: Corpus) -> Iterator[tuple[str, Trajectory]]:
    if is_run(path):
        with Run.open(path) as run:
            yield from ((each.task, each) for each in run.trajectories())
        return
    for file in log_files(path):
        for place, value in file_records(file):
            try:
                logged = _logged(value, str(file), place)
            except BadRecord:
                corpus.left_out["that could not be read"] += 1
            else:
                yield from logged


def _logged(value: object, file: str, place: str) -> list[tuple[str, Trajectory]]:
    """Our own samples and exports say which task and template they are from."""
    meta = value.get("meta") if isinstance(value, dict) else None
    meta = meta if isinstance(meta, dict) and "template" in meta else {}
    known: Json = {key: str(meta[key]) for key in ("scenario", "template") if key in meta}
    if isinstance(meta.get("modes"), list):
        known["modes"] = tuple(meta["modes"])
    found = []
    for trajectory in read_trajectories(value, file, place, Supplied("", [])):
        unit = meta.get("task") or (trajectory.source or {}).get("conversation") or trajectory.task
        found.append((str(unit), trajectory.model_copy(update=known)))
    return found
