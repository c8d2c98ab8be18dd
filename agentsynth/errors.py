"""Errors that end a command. Each message names the cause and the fix."""


class AgentsynthError(Exception):
    exit_status = 1


class CheckFailed(AgentsynthError):
    """A check, a regression or the batch gate failed."""


class BadInput(AgentsynthError):
    exit_status = 2


class InfrastructureError(AgentsynthError):
    """A sandbox, a model server or the disk let us down; the input may be fine."""

    exit_status = 3
