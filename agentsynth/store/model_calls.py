"""Answers of models, kept so that gating a run again repeats no call."""

from agentsynth.store.run import Run


class ModelCalls:
    def __init__(self, run: Run) -> None:
        self._db = run.db

    def get(self, request: str) -> bytes | None:
        query = "SELECT answer FROM model_calls WHERE request = ?"
        row = self._db.execute(query, (request,)).fetchone()
        return bytes(row[0]) if row else None

    def save(self, answers: dict[str, bytes]) -> None:
        """Committed at once: an interrupted gating keeps what it paid for."""
        with self._db:
            self._db.executemany("REPLACE INTO model_calls VALUES (?, ?)", answers.items())
