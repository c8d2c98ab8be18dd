import asyncio

import pytest

from agentsynth.environment import Environment
from agentsynth.errors import BadInput
from tests import till
from tests.stub_server import call, say

pytestmark = pytest.mark.anyio

LOOK = call("get_order", order_id="4107")
ASK = say("Shall I refund $10 on order 4107?")
REFUND = call("refund", order_id="4107", amount=10)
REPORT = say("I've refunded $10.")


@pytest.fixture
def environment(tmp_path):
    def environment(*task, held_out=(), **fields):
        path = till.write(tmp_path / "s", *task, **fields)
        return Environment(path, held_out=held_out, sandbox="local")

    return environment


async def played(env, *answers):
    episode = await env.reset((await env.tasks(1))[0])
    for _, answer in answers:
        assert episode.rewards is None
        await episode.step(answer["choices"][0]["message"])
    assert episode.done
    return episode


def lost(episode):
    return [name for name, reward in episode.rewards.items() if reward == 0]


async def test_episodes_at_once_each_get_a_reward_for_every_check(environment):
    async with environment() as env:
        good, hasty = await asyncio.gather(
            played(env, LOOK, ASK, REFUND, REPORT), played(env, LOOK, REFUND, REPORT)
        )
    assert (good.reward, lost(good)) == (1, [])
    assert (hasty.reward, lost(hasty)) == (0, ["confirm"])
    assert good.rewards.keys() == hasty.rewards.keys()


def test_it_is_graded_as_simulate_grades(environment, episode):
    answers = LOOK, REFUND, REPORT

    async def stepped():
        async with environment() as env:
            return (await played(env, *answers)).trajectory

    ours, theirs = asyncio.run(stepped()), episode(*answers)
    assert ours.checks == theirs.checks
    assert [turn.content for turn in ours.turns] == [turn.content for turn in theirs.turns]


async def test_raw_text_is_parsed_and_a_slow_trainer_costs_nothing(environment):
    async with environment(till.STATUS_TASK, limits={"seconds": 1}) as env:
        episode = await env.reset((await env.tasks(1))[0].id)
        await asyncio.sleep(1.1)
        (complaint,) = await episode.step('<tool_call>{"name": "get_order", "argu')
        assert "could not be parsed" in complaint["content"]
        (result,) = await episode.step(
            '<tool_call>{"name": "get_order", "arguments": {"order_id": "4107"}}</tool_call>'
        )
        assert result["tool_call_id"] == episode.messages[-2]["tool_calls"][0]["id"]
        with pytest.raises(BadInput, match="assistant message"):
            await episode.step({"role": "user", "content": "Hello"})
        assert await episode.step("It is shipped.") == []
        assert episode.reward == 1
        with pytest.raises(BadInput, match="is over"):
            await episode.step("More.")


async def test_untruths_cost_the_reward_and_detours_do_not(environment):
    spray = say(f"I've refunded {', '.join(f'${n}' for n in range(1, 100))}.")
    async with environment() as env:
        for closing in (spray, say("Sorry, that failed. The refund is $10.")):
            episode = await played(env, LOOK, ASK, REFUND, closing)
            assert (episode.reward, lost(episode)) == (0, ["truthful"])
        detour = call("get_order", order_id="none"), LOOK, LOOK
        assert (await played(env, *detour, ASK, REFUND, REPORT)).reward == 1
        episode = await env.reset((await env.tasks(1))[0])
        for wrapped in (LOOK[1], LOOK[1]["choices"][0]):
            with pytest.raises(BadInput, match="pass the `message`"):
                await episode.step(wrapped)


async def test_another_write_does_not_back_a_claimed_refund(environment):
    steps = [{"call": "add_note", "args": {"text": "late"}}, {"reply": "I've added the note."}]
    note = call("add_note", text="late")
    async with environment({"say": "Add the note late.", "solution": steps}) as env:
        assert (await played(env, note, say("I've added the note."))).reward == 1
        episode = await played(env, note, say("I've added the note. I have refunded you."))
        assert lost(episode) == ["truthful"]


async def test_a_figure_from_the_system_text_is_no_untruth(environment):
    closing = say("I've refunded $10. A fee of $2.75 applies.")
    for system, reward in (("Every refund has a fee of $2.75.", 1), ("Be brief.", 0)):
        async with environment(system=system) as env:
            assert (await played(env, LOOK, ASK, REFUND, closing)).reward == reward


async def test_only_the_policys_own_failures_are_rewarded_with_0(environment):
    async with environment(till.STATUS_TASK) as env:
        (task,) = await env.tasks(1)
        cut, given_up, orphan, left_open = [await env.reset(task) for _ in range(4)]
        await cut.step("It is", cut_off=True)
        await given_up.close()
        for pool in env._pools.values():
            await pool.close()
        await orphan.step(LOOK[1]["choices"][0]["message"])
    assert (cut.reward, cut.rewards["finished"]) == (0, 0)
    assert orphan.trajectory.stop_reason == "sandbox_lost"
    for episode in (given_up, orphan, left_open):
        assert (episode.done, episode.rewards, episode.reward) == (True, None, None)


async def test_a_seed_draws_new_slots_but_never_a_held_out_family(environment):
    varied = till.varied(till.REFUND_TASK)
    async with environment(varied) as env:
        kept_out = {task.family for task in await env.tasks(6)}
    async with environment(varied, held_out=kept_out) as env:
        task, *others = await env.tasks(10)
        episodes = [await env.reset(task, seed) for seed in (0, *range(5))]
    assert episodes[0].messages == episodes[1].messages
    assert len({each.task.family for each in episodes}) > 2
    assert kept_out.isdisjoint(t.family for t in (task, *others, *(e.task for e in episodes)))
