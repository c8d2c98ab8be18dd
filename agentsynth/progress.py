"""How long work tells its caller where it stands."""


class Progress:
    """Ignores every update. The CLI passes a subclass that draws them."""

    def start(self, label: str, total: int | None = None) -> None:
        """Begin a phase, which ends the one before."""

    def advance(self, count: int = 1, status: str = "") -> None:
        """Count finished items of the current phase."""

    def note(self, text: str) -> None:
        """Say something that should stay on the screen."""


SILENT = Progress()
