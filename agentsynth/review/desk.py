"""The open run and the decisions about it, which every screen shares."""

from dataclasses import dataclass, field
from pathlib import Path

from agentsynth.store import Run
from agentsynth.store.gatings import Gating, latest_gating
from agentsynth.store.ledger import Ledger
from agentsynth.store.reviews import queued


@dataclass(slots=True)
class Desk:
    run: Run
    baseline: Path  # where pinned cases go
    variants: Path  # where spawned variants go
    ledger: Ledger = field(init=False)
    gating: Gating | None = None
    questions: dict[str, dict[int, str]] = field(default_factory=dict)  # see `queued`
    _version: int | None = None

    def __post_init__(self) -> None:
        self.ledger = Ledger(self.run.folder)
        self.refresh()

    def refresh(self) -> bool:
        """Catch up with other processes. True if anything has changed."""
        (version,) = self.run.db.execute("PRAGMA data_version").fetchone()
        written, self._version = version != self._version, version
        if written:
            self.gating, self.questions = latest_gating(self.run), queued(self.run)
        return self.ledger.refresh() or written
