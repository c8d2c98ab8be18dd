"""A run in figures."""

from agentsynth.report.chances import pass_at_k, pass_hat_k
from agentsynth.report.figures import FIRST_BATCH, PLAIN, Tally
from agentsynth.report.reporting import Report, build_report, write_report

__all__ = [
    "FIRST_BATCH",
    "PLAIN",
    "Report",
    "Tally",
    "build_report",
    "pass_at_k",
    "pass_hat_k",
    "write_report",
]
