"""`agentsynth doctor`."""

import click

from agentsynth.cli import options
from agentsynth.errors import InfrastructureError


@click.command(
    "doctor",
    short_help="See which sandboxes, and whether a model, work here.",
    epilog=options.MODELS,
)
@click.option("--model", metavar="M", help="Also ask this model for a tool call.")
@options.base_url
def command(model: str | None, base_url: str | None) -> None:
    """Run a command in each kind of sandbox. Exits 3 if none works, or if the model does not."""
    from agentsynth.cli.display import progress_bar, say
    from agentsynth.doctor import examine_model, examine_sandboxes

    options.refuse_unused(base_url, model)
    endpoint = options.endpoint("--model", model, base_url, retries=0)
    with progress_bar() as progress:
        sandboxes = examine_sandboxes(progress)
        models = [examine_model(endpoint, progress)] if endpoint else []
    for finding in sandboxes + models:
        line = f"{'ok' if finding.works else 'no'}  {finding.part}: {finding.detail}"
        say(line, "green" if finding.works else "yellow")
    if not any(finding.works for finding in sandboxes):
        raise InfrastructureError("No sandbox works, so only the reference agent can run.")
    if not all(finding.works for finding in models):
        raise InfrastructureError("The model cannot be used as it is served.")
