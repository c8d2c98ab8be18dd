"""How many rollouts a task gets."""

from pydantic import Field

from agentsynth.records import Record

# Up to this many, stopping early saves too little to be worth losing pass^k.
_ALWAYS_RUN = 4
_SMALLEST_BATCH = 2


class Sampling(Record):
    rollouts: int = Field(default=1, ge=1)
    keep: int | None = Field(default=None, ge=1)  # passing trajectories wanted of each task
    fixed: bool = False  # run all rollouts, whatever their outcomes
    hints: bool = False  # retry a task that never passed, with a hint
    pairs: bool = False  # branch failures at the turn that decided them

    @property
    def adaptive(self) -> bool:
        return not self.fixed and (self.keep is not None or self.rollouts > _ALWAYS_RUN)

    @property
    def quota(self) -> int:
        return self.keep or (_SMALLEST_BATCH if self.adaptive else self.rollouts)

    @property
    def first_batch(self) -> int:
        """Every task gets these, so that rates taken from them alone are unbiased."""
        return (
            min(self.rollouts, max(self.quota, _SMALLEST_BATCH)) if self.adaptive else self.rollouts
        )

    def wants_another(self, passed: int, played: int) -> bool:
        """What easy tasks save goes to hard ones that have shown that they can be passed."""
        limit = self.rollouts * (2 if passed and self.adaptive else 1)
        return passed < self.quota and played < limit
