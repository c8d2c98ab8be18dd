"""The mix of the kept samples: by task, by difficulty and by topic."""

from collections import Counter
from collections.abc import Iterable, Iterator

from agentsynth.gate.embeddings import Embeddings
from agentsynth.gate.encoders import ModelUnavailable
from agentsynth.gate.settings import BalanceSettings, Difficulty
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, lot
from agentsynth.gate.topics import Topic, Topics
from agentsynth.scratch import Sightings, scratch_database

RARELY = 0.25
THIN = 0.25  # of the average topic's samples
NAMED = 5


class Balance(Stage):
    name = "balance"

    def __init__(
        self,
        settings: BalanceSettings,
        outcomes: Iterable[tuple[str, int, int]],
        embeddings: Embeddings,
    ) -> None:
        self._settings = settings
        # One rollout says nothing about a rate.
        rated = (each for each in outcomes if each[2] > 1)
        self._db = scratch_database(self, "CREATE TABLE rates (task PRIMARY KEY, passed, graded)")
        self._db.executemany("INSERT INTO rates VALUES (?, ?, ?)", rated)
        self._topics = Topics(embeddings, settings.clusters)
        self._per_task = Sightings()
        self._by_difficulty: Counter[str] = Counter()
        self._by_topic: Counter[Topic] = Counter()
        self._members: list[tuple[str, list[int], Topic]] = []
        self._notes: list[str] = []

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        for candidates in batch:
            trajectory = candidates.trajectory
            difficulty = None if trajectory.model == "reference" else self._bucket(trajectory.task)
            if defect := self._surplus(trajectory.task, difficulty):
                yield from ((sample.id, defect) for sample in candidates.samples())
                continue
            topic = self._topics.of(trajectory)
            self._by_topic[topic] += len(candidates.turns)
            if difficulty:
                self._by_difficulty[difficulty] += len(candidates.turns)
            if self._settings.max_cluster_share:
                self._members.append((trajectory.id, candidates.turns, topic))

    def finish(self) -> Iterator[Verdict]:
        share = self._settings.max_cluster_share
        try:
            clusters = self._topics.clusters(list(self._by_topic), complete=bool(share))
        except ModelUnavailable as error:
            if share:
                raise
            self._notes.append(f"Topics were not clustered: {error}.")
            return
        sizes: Counter[str] = Counter()
        for topic, name in clusters.items():
            sizes[name] += self._by_topic[topic]
        self._notes += [*self._topics.notes(), *_thin(sizes)]
        if share and sizes:
            yield from self._overflow(clusters, _cap(list(sizes.values()), share))

    def notes(self) -> Iterator[str]:
        if self._by_difficulty:
            counts = (
                f"{n:,} {b.replace('_', ' ')}" for b, n in sorted(self._by_difficulty.items())
            )
            never = self._db.execute("SELECT count(*) FROM rates WHERE passed = 0").fetchone()[0]
            yield (
                f"Samples by the difficulty of their task: {', '.join(counts)}."
                f" Tasks that never passed, and so gave none: {never:,}."
            )
        elif self._settings.keep:
            yield "balance.keep had no effect: it needs several rollouts of a task by a model."
        yield from self._notes

    def _rate(self, task: str) -> tuple[int, int]:
        query = "SELECT passed, graded FROM rates WHERE task = ?"
        return self._db.execute(query, (task,)).fetchone() or (0, 0)

    def _bucket(self, task: str) -> Difficulty | None:
        passed, graded = self._rate(task)
        if not graded:
            return None
        if passed == graded:
            return "always_passed"
        return "rarely_passed" if passed <= RARELY * graded else "sometimes_passed"

    def _surplus(self, task: str, difficulty: Difficulty | None) -> Defect | None:
        if difficulty and lot("difficulty", task) >= self._settings.keep.get(difficulty, 1):
            passed, graded = self._rate(task)
            return Defect(difficulty, f"task {task} passed {passed} of {graded} times")
        cap = self._settings.per_task
        if cap and self._per_task.add(task) > cap:
            return Defect("task_cap", f"task {task} already gave {cap} trajectories")
        return None

    def _overflow(self, clusters: dict[Topic, str], cap: int) -> Iterator[Verdict]:
        """Whole trajectories go, by lot, until their cluster fits. None is emptied."""
        kept: Counter[str] = Counter()
        for trajectory, turns, topic in sorted(self._members, key=lambda m: lot("topic", m[0])):
            if (name := clusters.get(topic)) is None:
                continue
            if kept[name] and kept[name] + len(turns) > cap:
                defect = Defect("cluster_cap", f"{name} is capped at {cap:,} samples")
                yield from ((f"{trajectory}:{turn}", defect) for turn in turns)
            else:
                kept[name] += len(turns)


def _cap(sizes: list[int], share: float) -> int:
    """The largest size that is at most `share` of what is left once all are cut down to it."""
    cap = max(sizes)
    while cap > (allowed := int(share * sum(min(size, cap) for size in sizes))):
        cap = allowed
    return max(cap, min(sizes))


def _thin(sizes: Counter[str]) -> Iterator[str]:
    total = sizes.total()
    thin = [(name, n) for name, n in reversed(sizes.most_common()) if n * len(sizes) < THIN * total]
    if thin:
        largest, most = sizes.most_common(1)[0]
        named = ", ".join(f"{name} ({count / total:.1%})" for name, count in thin[:NAMED])
        yield (
            f"Thin topics, worth simulating more of: {named}."
            f" The largest of {len(sizes)} is {largest} ({most / total:.0%})."
        )
