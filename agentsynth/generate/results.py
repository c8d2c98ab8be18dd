"""What became of each proposal, and the yield."""

from collections import Counter

from pydantic import Field, computed_field

from agentsynth.records import Record


class Attempt(Record):
    answers: list[str]  # as the model wrote them
    reason: str = ""  # why it was refused; "" if it passed `check`
    evidence: str = ""


class Outcome(Record):
    name: str
    variant: str = ""
    parents: tuple[str, ...] = ()
    request: str = ""  # of one that passed `check`
    attempts: list[Attempt] = Field(default_factory=list)
    reason: str = ""  # why it was dropped; "" if it was accepted
    evidence: str = ""
    cases: int = 0
    modes: tuple[str, ...] = ()

    @property
    def passed_check(self) -> bool:
        return bool(self.attempts) and not self.attempts[-1].reason


class Generation(Record):
    method: str
    out: str
    scenario: str = ""  # the file that was written; "" if nothing was accepted
    outcomes: list[Outcome] = Field(default_factory=list, exclude=True)
    judge_tested: int = 0  # tasks of which the judge was shown spoilt copies
    judge_fooled: int = 0  # those of which it passed one
    notes: list[str] = Field(default_factory=list)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[str, int]:
        checked = [each for each in self.outcomes if each.passed_check]
        accepted = [each for each in self.outcomes if not each.reason]
        return {
            "proposed": len(self.outcomes),
            "passed_check_without_repair": sum(len(each.attempts) == 1 for each in checked),
            "passed_check": len(checked),
            "accepted_without_repair": sum(len(each.attempts) == 1 for each in accepted),
            "accepted": len(accepted),
            "cases": sum(each.cases for each in accepted),
        }

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dropped(self) -> dict[str, int]:
        return dict(Counter(each.reason for each in self.outcomes if each.reason).most_common())
