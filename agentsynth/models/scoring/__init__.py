"""How probable a model finds each token of a text."""

from agentsynth.models.scoring.scorer import Candidate, Scorer, Scores, open_scorer

__all__ = ["Candidate", "Scorer", "Scores", "open_scorer"]
