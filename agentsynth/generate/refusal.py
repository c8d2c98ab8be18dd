"""Why a proposal is not taken."""


class Refusal(Exception):
    """`advice` is worded for the model, which gets it back for a repair."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(advice)
        self.reason, self.advice = reason, advice
