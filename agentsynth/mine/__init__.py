"""From failures to their causes, and from those to new cases aimed at them."""

from agentsynth.mine.mining import mine, spawn_variants

__all__ = ["mine", "spawn_variants"]
