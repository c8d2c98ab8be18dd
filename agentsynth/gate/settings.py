"""Everything about the gate that can be set, as one YAML file holds it."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import Field, ValidationError, field_validator, model_validator

from agentsynth.errors import BadInput
from agentsynth.models.endpoint import Endpoint
from agentsynth.records import Record

STAGES = ("rules", "decontaminate", "judge", "statements", "dedup", "semantic", "balance")
BUILT_IN = ("english", "multilingual")

Share = Annotated[float, Field(ge=0, le=1)]
Similarity = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Difficulty = Literal["always_passed", "sometimes_passed", "rarely_passed"]
Rule = Literal[
    "invalid_call",
    "unpaired_call",
    "too_long",
    "repetition",
    "wrong_language",
    "template_token",
    "secret",
    "call_as_text",
    "ungrounded_id",
]

RUBRIC = (
    "It does what the user asked for, or the right next step towards it.",
    "It follows the system message.",
    "Every fact and value in it comes from the conversation or follows from it.",
    "It is clear, and no longer than it needs to be.",
)


class RulesSettings(Record):
    max_characters: Count = 400_000  # of a whole sample: about 100,000 tokens
    allow: list[Rule] = Field(default_factory=list)


class DecontaminateSettings(Record):
    run: Count = 13  # words in a row that are a leak, whatever else the item holds
    embeddings: bool = True
    threshold: Annotated[float, Field(gt=0)] = 0.8  # cosine, plus or minus other evidence


class JudgeSettings(Endpoint):
    kind: Literal["rubric", "reward"] = "rubric"
    rubric: Annotated[tuple[str, ...], Field(min_length=1)] = RUBRIC
    votes: Count = 3
    min_score: float | None = None  # a rubric scores from 1 to 5, and needs 4 unless set
    share: Similarity = 1.0  # below 1, a spot check
    concurrency: Count = 16
    allow_self: bool = False

    @model_validator(mode="after")
    def _reward_needs_a_bar(self) -> Self:
        if self.kind == "reward" and self.min_score is None:
            raise ValueError("reward models have no common scale, so set min_score")
        return self


class DedupSettings(Record):
    threshold: Similarity = 0.55


class SemanticSettings(Record):
    threshold: Similarity = 0.9


class BalanceSettings(Record):
    per_task: Count | None = 8  # trajectories
    clusters: Count | None = None
    max_cluster_share: Similarity | None = None
    keep: dict[Difficulty, Share] = Field(default_factory=dict)


class BatchSettings(Record):
    spot_check: Count = 100
    max_defect_rate: Share = 0.1  # in a spot check, whose defects stand for others
    max_rejected: Share = 0.5  # by the rules, or by a judge that sees every sample


class GateSettings(Record):
    against: list[Path] = Field(default_factory=list)
    skip: list[str] = Field(default_factory=list)
    plugins: list[str] = Field(default_factory=list)  # "module:name" or "file.py:name"
    embeddings: str | Endpoint = "english"  # "multilingual", a Hub id, a folder or an endpoint

    rules: RulesSettings = Field(default_factory=RulesSettings)
    decontaminate: DecontaminateSettings = Field(default_factory=DecontaminateSettings)
    judge: JudgeSettings | None = None
    dedup: DedupSettings = Field(default_factory=DedupSettings)
    semantic: SemanticSettings = Field(default_factory=SemanticSettings)
    balance: BalanceSettings = Field(default_factory=BalanceSettings)
    batch: BatchSettings = Field(default_factory=BatchSettings)

    @field_validator("skip")
    @classmethod
    def _known_stages(cls, stages: list[str]) -> list[str]:
        for stage in stages:
            if stage not in STAGES:
                raise ValueError(f"there is no stage {stage!r}; the stages are {', '.join(STAGES)}")
        return stages

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a YAML file. Paths in it are relative to its folder."""
        from agentsynth.scenario.document import Document  # slow to import, and seldom needed

        try:
            # It limits size, depth and aliases, and finds keys that are given twice.
            if problems := Document(path).problems:
                raise BadInput("\n".join(problems))
            settings = cls.model_validate(yaml.safe_load(path.read_bytes()) or {})
        except OSError as error:
            raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
        except yaml.YAMLError as error:
            raise BadInput(f"{path} is not valid YAML: {error}") from error
        except ValidationError as error:
            raise BadInput("\n".join(f"{path}: {line}" for line in _problems(error))) from error
        return settings.anchored(path.parent)

    def anchored(self, folder: Path = Path()) -> Self:
        """With absolute paths, so that stored settings mean the same from any directory."""
        folder = folder.absolute()
        model = self.embeddings
        is_folder = isinstance(model, str) and model not in BUILT_IN and (folder / model).is_dir()
        paths = {
            "against": [folder / path.expanduser() for path in self.against],
            "plugins": [str(folder / p) if ".py:" in p else p for p in self.plugins],
            "embeddings": str(folder / str(model)) if is_folder else model,
        }
        return self.model_copy(update={k: v for k, v in paths.items() if v != getattr(self, k)})


def _problems(error: ValidationError) -> list[str]:
    schema = GateSettings.model_json_schema()
    known = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    lines = []
    for problem in error.errors():
        where, message = ".".join(map(str, problem["loc"])), problem["msg"]
        if problem["type"] == "extra_forbidden":
            key = str(problem["loc"][-1])
            close = get_close_matches(key, known - {key}, n=1)
            message = f"unknown key. Did you mean {close[0]}?" if close else "unknown key here"
        lines.append(f"{where or 'the file'}: {message.removeprefix('Value error, ')}")
    return lines
