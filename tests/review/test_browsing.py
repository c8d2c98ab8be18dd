import threading
from pathlib import Path

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from agentsynth.cli import main
from agentsynth.store import Run
from agentsynth.store.groups import Group, Member, Mining, add_mining
from tests import till
from tests.export.runs import call, say, trajectory, user

pytestmark = pytest.mark.anyio


async def test_a_figure_opens_the_trajectories_behind_it(gated, review):
    group = Group(id="g1", title="Pays too much", members=[Member(trajectory="wrong")])
    add_mining(gated, Mining(out="", groups=[group]))
    async with review(gated.folder, (100, 40)) as me:
        for figure in ("all 8", "transient_error 2 50%", "dedup −2", "Pays too much 1"):
            assert figure in me.screen
        listed = await me.press("j", "j", "enter")
        assert "outcome:failed" in listed and "1 of 1" in listed and "Refund my kettle." in listed
        listed = await me.press("escape", "right", "G", "k", "enter")
        assert "group:g1" in listed and "failed shop/refund" in listed


async def test_the_list_is_filtered_and_sorted(gated, review):
    async with review(gated.folder) as me:
        await me.press("slash", *"sun", "enter")
        assert "1 of 2" in me.screen and "kettle" not in me.screen
        assert "not maybe" in await me.enter("slash", "outcome:maybe")
        assert "1 of 2" in me.screen
        await me.enter("slash", "")
        assert "Anyone?" in (await me.press("s")).splitlines()[2]
        assert "1 of 1" in await me.press("f")
        assert "1 of 8" in await me.press("f")
        assert "no match" in await me.enter("slash", "nowhere")
        assert "Keys and filters" in await me.press("a", "enter", "question_mark")


async def test_the_screen_answers_while_a_search_has_found_nothing(gated, review, monkeypatch):
    def endless(*_):
        while not over.wait(0.01):
            yield []

    over = threading.Event()
    async with review(gated.folder) as me:
        await me.press("enter", "slash", *"rare")
        monkeypatch.setattr("agentsynth.review.browser.find", endless)
        try:
            await me.pilot.press("enter", "r")
            assert "rare run order · 0 so far" in me.screen
            await me.pilot.press("question_mark")
            assert "Keys and filters" in me.screen
        finally:
            over.set()
        await me.settle()
        assert "no match" in await me.press("escape")
    assert not (gated.folder / "reviews.db").exists()  # `r` met no row of the earlier list


async def test_a_trajectory_shows_its_faults_changes_checks_and_samples(gated, review):
    async with review(gated.folder) as me:
        shown = await me.open("kettle")
        for part in ("injected by transient_error", "It was paid.", "due 3 -> 0", "● sample"):
            assert part in shown
        shown = await me.press("right_square_bracket", "d")
        assert "▌ 3 assistant ▶ deciding turn" in shown
        shown = await me.press("tab")
        assert "✓ finished" in shown and "✗ end_state at turn 3\npaid out too much" in shown
        assert "no sample: the episode failed" in shown


async def test_side_by_side(gated, review):
    async with review(gated.folder) as me:
        await me.press("enter", "j", "enter")
        shown = await me.press("c")
        assert "failed wrong │ passed right" in shown and '{"amount": 30} ≠' in shown
        shown = await me.press("escape", "right_square_bracket", "right_square_bracket")
        assert "dropped by dedup, exact_duplicate: the same as hours:1" in shown
        assert "dropped copy:3 │ original hours:3" in await me.press("G", "c")
        shown = await me.press("escape", "right_square_bracket", "c")
        assert "contaminated, ngram_overlap" in shown and "eval.txt" in shown

        branch = gated.trajectory("right").model_copy(
            update={"id": "branch", "parent": "wrong", "branch_turn": 3}
        )
        gated.add_trajectory(9, branch)
        gated.commit()
        await me.press("escape", "escape")
        await me.follow()
        assert "rejected wrong │ chosen branch" in await me.press("G", "enter", "c")


async def test_text_stays_text_and_chinese_aligns(gated, review):
    async with review(gated.folder) as me:
        await me.press("enter")
        assert {cell_len(line) for line in me.lines} == {80}
        shown = await me.open("chinese")
        assert {cell_len(line) for line in me.lines} == {80}
        assert "".join(shown.split()).count("订单退款，") == 30
        await me.press("escape")
        assert "[/x]." in await me.enter("slash", "is:[/x]")
        listed = await me.enter("slash", "task:hostile")
        read, paged = await me.press("enter"), await me.press("j", "enter")
        for shown in (listed, read, paged):
            assert "\x1b" not in shown and "\\x1b[2J" in shown
        assert all("[bold red]loud[/] [/x] <script>" in shown for shown in (read, paged))


async def test_a_huge_result_is_clipped_and_can_be_read_to_its_end(tmp_path, review):
    turns = [user("Dump it."), *call("get_order", {}, "START" + "x" * 1_000_000 + "END")]
    with Run.open(tmp_path / "logs", create=True) as run:
        run.add_trajectory(0, trajectory("log", turns, "unverified", source={"file": "a.jsonl"}))
        run.commit()
    async with review(tmp_path / "logs") as me:
        assert "imported logs" in me.screen and "The gate has not run yet." in me.screen
        assert "enter shows all 1,000,008 characters" in await me.press("enter", "enter")
        assert "START" in await me.press("G", "enter")
        assert "START" not in await me.press("j")
        assert "xEND" in await me.press("G")


async def test_it_follows_a_run_and_keeps_its_place(gated, review):
    async with review(gated.folder) as me:
        await me.press("enter", "j")
        gated.add_trajectory(-1, trajectory("late", [user("Am I late?"), say("No.")]))
        gated.commit()
        shown = await me.follow()
        assert "Am I late?" in shown and "3 of 9" in shown and "▌ failed" in shown
        shown = await me.press("escape")
        assert "all 9" in shown and "Episodes were added" in shown


async def test_a_case_is_pinned_and_varied(tmp_path, run, review):
    slots = till.REFUND_TASK["slots"] | {"amount": {"type": "money", "choices": [*range(2, 16)]}}
    scenario = till.write(tmp_path / "scenarios", till.REFUND_TASK | {"slots": slots})
    folder = Path(run(scenario).run)
    async with review(folder, (200, 24)) as me:
        assert "Pinned in" in await me.press("enter", "p")
        assert '"pinned": true' in (tmp_path / "baseline.json").read_text()
        assert "Already pinned" in await me.press("p")
        assert "held-out cases from" in await me.press("v")
        assert list((tmp_path / "variants").rglob("*.yaml"))


async def test_an_errand_that_is_refused_says_why(gated, review):
    async with review(gated.folder) as me:
        assert "no task that could run again" in await me.press("enter", "p")


def test_without_a_terminal_it_names_the_alternatives(gated):
    done = CliRunner().invoke(main, ["review", str(gated.folder)])
    assert done.exit_code == 2 and "report --html" in done.output
