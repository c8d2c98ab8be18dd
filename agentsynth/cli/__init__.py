"""The command line: one module per command, each thin over the Python API.

Commands import the API inside their bodies, so that `--help` loads almost nothing.
"""

import gc
import importlib
import sys
from typing import NoReturn

import click

from agentsynth.errors import AgentsynthError, InfrastructureError
from agentsynth.text.printable import printable

COMMANDS = (
    "init",
    "doctor",
    "check",
    "simulate",
    "gate",
    "review",
    "report",
    "show",
    "replay",
    "export",
    "mine",
    "regress",
    "iterate",
    "generate",
    "audit",
    "edit",
)
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        gc.set_threshold(30_000)  # episodes make few cycles; the default's search took 8% of a run
        try:
            return super().invoke(ctx)
        except AgentsynthError as error:
            _fail(str(error), error.exit_status)
        except BrokenPipeError:
            raise
        except OSError as error:
            _fail(str(error), InfrastructureError.exit_status)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agentsynth")
def main() -> None:
    """Verified training data for tool-using agents, from real tool calls in sandboxes."""
