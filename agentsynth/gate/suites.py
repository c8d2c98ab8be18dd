"""Regression suites as evaluation sets, which match on family rather than on wording."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.gate.stage import Defect, excerpt
from agentsynth.records import Json, Trajectory
from agentsynth.store import Run

VERSION = 1  # of a baseline file
_HEAD_BYTES = 1 << 18  # hold the settings and a first case; evaluation sets are not read whole
_FAMILY = re.compile(r"(?P<scenario>.+)/(?P<task>[^/]+/[0-9a-f]{8})")

Named = StrPath | Collection[StrPath]  # baselines, or families


def is_baseline(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
    return any(
        all(f'"{key}":'.encode() in start for key in keys)
        for keys in (("cases", "family", "fingerprint"), ("cases", "version", "floors"))
    )


def read_baseline(path: Path) -> Json:
    from agentsynth.scenario.document import read_text  # gating logs needs no sandbox code

    if not path.is_file():
        raise BadInput(f"There is no baseline file at {path}. `regress --update` writes one.")
    try:
        data: Json = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{path} is not valid JSON: {error}. Resolve any merge conflict, or restore the file."
        ) from None
    version = data.get("version") if isinstance(data, dict) and "cases" in data else None
    if not isinstance(version, int):
        raise BadInput(f"{path} is not a baseline: it needs `version` and `cases`. Name another.")
    if version > VERSION:
        raise BadInput(
            f"{path} has format {version}, and this agentsynth reads up to {VERSION}."
            " Upgrade agentsynth."
        )
    return data


def families_in(named: Named) -> set[str]:
    """The families to keep out of training: those of each baseline, and those named outright."""
    found: set[str] = set()
    for each in [named] if isinstance(named, str | os.PathLike) else named:
        if isinstance(each, str) and _FAMILY.fullmatch(each):
            found.add(each)
        else:
            found.update(family for family, _ in _cases(Path(each)))
    return found


def _cases(path: Path) -> list[tuple[str, str]]:
    """Each family of a suite, with the opening request of its case."""
    try:
        return [
            (str(family), str(case.get("request", "")))
            for case in read_baseline(path)["cases"]
            for family in (case["family"], *case.get("other_families", ()))
        ]
    except (KeyError, TypeError, AttributeError):
        raise BadInput(f"{path} has a case with no family. Restore or repair the file.") from None


class HeldOut:
    """A scenario of another name may have been renamed, so it matches by task and slots alone."""

    def __init__(self, families: Iterable[str]) -> None:
        self.families = set(families)
        parsed = list(filter(None, map(_FAMILY.fullmatch, sorted(self.families))))
        self._scenarios = {each["scenario"] for each in parsed}
        self._by_task = {each["task"]: each[0] for each in parsed}

    def among(self, families: Iterable[str]) -> str | None:
        for family in families:
            if family in self.families:
                return family
            parsed = _FAMILY.fullmatch(family)
            if (
                parsed
                and parsed["scenario"] not in self._scenarios
                and parsed["task"] in self._by_task
            ):
                return self._by_task[parsed["task"]]
        return None

    def notes(self, scenarios: Iterable[str]) -> Iterator[str]:
        if self._scenarios and self._scenarios.isdisjoint(scenarios):
            yield (
                f"The held-out suite is of {', '.join(sorted(self._scenarios))}, and no scenario"
                " here has such a name. Only tasks with the name and slots of one of its cases,"
                " and logs with the very words of one, are kept out."
            )


class Suites:
    """The baselines that `--against` names, also inside its folders."""

    def __init__(self, paths: list[Path]) -> None:
        files = (file for path in paths for file in (path, *sorted(path.rglob("*.json"))))
        cases = [(file.name, *case) for file in filter(is_baseline, files) for case in _cases(file)]
        self._files = {family: file for file, family, _ in cases}
        self._by_request = {request: family for _, family, request in cases if request}
        self.held_out = HeldOut(self._files)
        self._scenarios: set[str] = set()

    def match(self, trajectory: Trajectory, run: Run) -> Defect | None:
        if not self._files:
            return None
        self._scenarios.add(trajectory.scenario)
        if task := run.task(trajectory.task):
            families = task.families
        else:
            said = (turn.content.strip() for turn in trajectory.turns if turn.role == "user")
            families = [trajectory.family, *filter(None, map(self._by_request.get, said))]
        if family := self.held_out.among(families):
            evidence = f"it has a request of the family {family}, which is in {self._files[family]}"
            return Defect("regression_task", excerpt(evidence))
        return None

    def notes(self) -> Iterator[str]:
        if self._files:
            yield f"Decontaminated against {len(self._files):,} families of a regression suite."
        if self._scenarios:
            yield from self.held_out.notes(self._scenarios)
