from contextlib import asynccontextmanager

import pytest

from agentsynth.review.app import ReviewApp
from agentsynth.review.desk import Desk
from agentsynth.store import Run
from tests.export.runs import fill
from tests.review.episodes import episodes


class User:
    """Presses keys, and reads the screen once the app has finished answering."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()
        return self.screen

    async def enter(self, key, text):
        """Open a prompt with `key`, and replace what it holds."""
        await self.press(key)
        self.app.screen.query_one("Input").value = text
        return await self.press("enter")

    async def open(self, name):
        await self.enter("slash", f"task:{name}")
        return await self.press("enter")

    async def follow(self):
        self.app.follow()
        await self.settle()
        return self.screen

    async def settle(self):
        await self.pilot.pause(0)
        await self.app.workers.wait_for_complete()
        await self.pilot.pause(0)

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(" ".join(line.split()) for line in self.lines)


@pytest.fixture
def gated(tmp_path):
    evaluation = tmp_path / "eval.txt"
    evaluation.write_text("How many apples does Janet sell at the market every single day?\n")
    with Run.open(tmp_path / "run", create=True) as run:
        run.set_setting("model", "student")
        skip = ["rules", "semantic", "balance"]
        decontaminate = {"embeddings": False}
        yield fill(run, episodes(), skip=skip, against=[evaluation], decontaminate=decontaminate)


@pytest.fixture
def review(tmp_path, monkeypatch):
    # Its timer would redraw the screen between two keys. test_terminal.py covers it.
    monkeypatch.setattr("agentsynth.review.app.FOLLOW_EVERY", 3600)

    @asynccontextmanager
    async def review(folder, size=(80, 24)):
        with Run.open(folder) as run:
            app = ReviewApp(Desk(run, tmp_path / "baseline.json", tmp_path / "variants"))
            async with app.run_test(size=size) as pilot:
                user = User(pilot)
                await user.settle()
                yield user

    return review
