"""A run as one HTML page, which has no script and loads nothing."""

from agentsynth.review.page.writing import write_page

__all__ = ["write_page"]
