"""Running the user's training command, and learning from it which model comes next."""

import json
import os
import subprocess
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.models import Endpoint
from agentsynth.models.endpoint import OWN_BACKENDS
from agentsynth.records import Json

_LOG_TAIL = 2000  # bytes


def run_training(
    command: str, model: Endpoint, number: int, folder: Path, data: list[list[Path]]
) -> Json:
    """The fields of `model` that change. `data` has the training files of each round so far."""
    answer, log = folder / "next-model.txt", folder / "train.log"
    answer.unlink(missing_ok=True)  # an attempt that failed may have left one
    variables = {
        "AGENTSYNTH_ROUND": str(number),
        "AGENTSYNTH_ROUND_DIR": str(folder.resolve()),
        "AGENTSYNTH_MODEL": model.model,
        "AGENTSYNTH_DATA": os.pathsep.join(str(file.resolve()) for file in data[-1]),
        "AGENTSYNTH_ALL_DATA": os.pathsep.join(str(file.resolve()) for file in chain(*data)),
        "AGENTSYNTH_NEXT_MODEL": str(answer.resolve()),
    }
    # A file and not a pipe, which a server that the command leaves running would hold open.
    with log.open("wb") as output:
        status = subprocess.call(
            command,
            shell=True,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    if status:
        ending = log.read_bytes()[-_LOG_TAIL:].decode(errors="replace").strip()
        raise InfrastructureError(
            f"The training command exited with {status}. Fix it and run again, which resumes"
            f" with training. {log} ends:\n{ending}"
        )
    return _next_model(answer, model)


def _next_model(answer: Path, model: Endpoint) -> Json:
    text = answer.read_text("utf-8-sig", "replace").strip() if answer.is_file() else ""
    try:
        if not text.startswith("{") and (lines := len(text.splitlines())) != 1:
            raise ValueError(f"it has {lines} lines")
        fields: Json = json.loads(text) if text.startswith("{") else {"model": text}
        if fields.get("base_url") and model.backend != "server":
            fields = {"chat_template": None, "serve_args": []} | fields  # a server has its own
        elif "base_url" not in fields and str(fields.get("model")).startswith(OWN_BACKENDS):
            on_vllm = fields["model"].startswith("vllm:")
            fields = {"base_url": "", "serve_args": model.serve_args * on_vllm} | fields
        Endpoint(**model.model_dump() | fields)
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join(map(str, [*first["loc"][:1], first["msg"]]))
    except ValueError as error:
        problem = str(error)
    else:
        return fields
    raise BadInput(
        f"{answer}: {problem}. The training command must write the new model's name, or JSON such"
        ' as {"model": "m", "base_url": "..."}, to the file $AGENTSYNTH_NEXT_MODEL.'
    )
