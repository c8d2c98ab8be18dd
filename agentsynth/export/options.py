"""What to export, and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.export.rendering import Renderer
from agentsynth.export.splits import SPLIT_KEYS
from agentsynth.export.template import ChatTemplate
from agentsynth.export.trainers import FORMATS
from agentsynth.files import StrPath


@dataclass(frozen=True, slots=True)
class Options:
    format: str
    whole: bool = False  # a row for each conversation, not for each turn
    reasoning: bool = True
    validation: float = 0.0  # the share of rows to set aside
    split_by: str = "family"
    tokenizer: str | None = None  # a folder or a Hugging Face id
    chat_template: Path | None = None
    max_length: int | None = None  # in tokens; the tokenizer's own limit by default
    other_runs: Sequence[StrPath] = ()  # such as those of earlier rounds
    human: Sequence[StrPath] = ()  # logs or runs whose replies people wrote
    human_share: float | None = None  # of the rows; without it, all human rows are written

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            close = get_close_matches(self.format.lower(), FORMATS, n=1)
            guess = f" Did you mean {close[0]}?" if close else ""
            raise BadInput(
                f"There is no format {self.format!r}.{guess} The formats are {', '.join(FORMATS)}."
            )
        trainer, objective = FORMATS[self.format]
        if self.whole and (trainer.layout == "turn" or objective != "sft"):
            raise BadInput(
                f"{self.format} cannot mask single turns, so a whole conversation would teach its"
                " mistakes too. Leave out --whole, or use openai, ms-swift or tokens, which"
                " TRL reads too."
            )
        if not self.tokenizer and (trainer.needs_template or self.chat_template or self.max_length):
            raise BadInput(
                "The text and tokens formats, --chat-template and --max-length need --tokenizer:"
                " the folder or Hugging Face id of the model that you will train."
            )
        if not 0 <= self.validation < 1:
            raise BadInput("--validation is a share of the rows, such as 0.1.")
        if self.human_share is not None and not 0 < self.human_share < 1:
            raise BadInput("--human-share lies between 0 and 1. For 30% of the rows, write 0.3.")
        if self.human_share and not self.human:
            raise BadInput("--human-share needs human data. Name it with --human.")
        if self.split_by not in SPLIT_KEYS:
            raise BadInput(f"--split-by is one of {', '.join(SPLIT_KEYS)}.")

    def renderer(self) -> Renderer | None:
        if not self.tokenizer:
            return None
        return Renderer(ChatTemplate(self.tokenizer, self.chat_template), self.max_length)
