"""How varied a run's wording is: the part of an audit that needs no model and no reference."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from agentsynth.records import Record, Trajectory
from agentsynth.store import Run
from agentsynth.text.phrases import FULLEST_BUCKETS, Phrase, Text, whole_phrases

# Every run's report has these figures, so what is read for them is bounded.
_EPISODES, _STORED_BYTES, _WORDS = 200, 1 << 20, 2000
_LONGEST_TEXT = 1000
_FEWEST_HOLDERS, _PHRASES = 3, 5


class Variety(Record):
    texts: int
    words: int  # the other figures depend on it, and compare only at about the same number
    distinct: dict[str, float]  # by n: the share of n-grams that are distinct
    repeated: float  # the share of texts that only repeat another
    fullest_buckets: float  # the share of hashed words and pairs in the fullest 1% of buckets
    phrases: list[Phrase]


def run_variety(run: Run) -> dict[str, Variety]:
    """By role, for a spread of the episodes that did not fail, one of each task."""
    texts: dict[str, list[Text]] = {"user": [], "assistant": []}
    words: Counter[str] = Counter()
    for trajectory in _some_episodes(run):
        for role, kept in texts.items():
            for said in spoken(trajectory, role):
                text = Text(said.text[:_LONGEST_TEXT], said.sources)
                if words[role] < _WORDS and text.tokens:
                    kept.append(text)
                    words[role] += len(text.tokens)
        if min(words[role] for role in texts) >= _WORDS:
            break
    return {role: _variety(kept) for role, kept in texts.items() if kept}


def spoken(trajectory: Trajectory, role: str) -> list[Text]:
    """The prose of one side of a conversation."""
    task = [f"task {trajectory.scenario}/{trajectory.template}"] * bool(trajectory.template)
    scripted = (*task, *(f"mode {mode}" for mode in trajectory.modes))
    persona = (f"persona {trajectory.persona}",) * bool(trajectory.persona and role == "user")
    return [
        Text(turn.content, persona if turn.act in ("yes", "answer") else scripted + persona)
        for turn in trajectory.turns
        if turn.role == role and turn.content.strip()
    ]


def _some_episodes(run: Run) -> Iterator[Trajectory]:
    """Ids are hashes, so the first by id are a random choice that timing has no part in."""
    rows = run.db.execute(
        "SELECT task, data FROM trajectories WHERE NOT superseded"
        " AND outcome IN ('passed', 'unverified') ORDER BY id LIMIT ?",
        (8 * _EPISODES,),
    )
    tasks, size = set(), 0
    for task, data in rows:
        if task not in tasks:
            tasks.add(task)
            size += len(data)
            yield Trajectory.model_validate_json(data)
        if len(tasks) == _EPISODES or size > _STORED_BYTES:
            break
    rows.close()


def _variety(texts: list[Text]) -> Variety:
    grams = {str(n): [gram for text in texts for gram in text.grams(n)] for n in (1, 2, 3)}
    buckets = Counter(bucket for text in texts for bucket in text.buckets())
    seeds = Counter(seed for text in texts for seed in text.seeds(3))
    common = sorted((-count, seed) for seed, count in seeds.items() if count >= _FEWEST_HOLDERS)
    phrases = islice(whole_phrases((seed for _, seed in common), texts), _PHRASES)
    return Variety(
        texts=len(texts),
        words=len(grams["1"]),
        distinct={n: len(set(each)) / len(each) for n, each in grams.items() if each},
        repeated=1 - len({text.tokens for text in texts}) / len(texts),
        fullest_buckets=sum(n for _, n in buckets.most_common(FULLEST_BUCKETS)) / buckets.total(),
        phrases=sorted((phrase for *_, phrase in phrases), key=lambda phrase: -phrase.share),
    )
