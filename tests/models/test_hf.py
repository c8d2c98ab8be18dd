import asyncio
import json
import sys
from collections import Counter

import pytest

from agentsynth.errors import BadInput
from agentsynth.models import Client, ContextOverflow, Endpoint, ModelDown
from agentsynth.models.hf import attention, engine
from agentsynth.models.hf.choosing import Chooser, Settings
from agentsynth.models.hf.template import Template
from agentsynth.models.hf.weights import load_model, load_tokenizer, torch
from tests import till
from tests.models import tiny

pytestmark = pytest.mark.anyio
TOOLS = [{"type": "function", "function": {"name": "get_order", "parameters": {}}}]
CALL = '{"name": "get_order", "arguments": {"id": "</tool_call>"}}'


def asking(text):
    return [{"role": "user", "content": text}]


def local(folder, **fields):
    return Endpoint(**{"model": f"hf:{folder}", "temperature": 0, "max_tokens": 6} | fields)


def alone(folder, messages):
    """What transformers' own `generate` answers."""
    model, tokenizer = load_model(str(folder)), load_tokenizer(str(folder))
    prompt = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    answer = model.generate(**prompt, max_new_tokens=6)[0, prompt.input_ids.shape[1] :]
    return tokenizer.decode(answer).removesuffix("<|im_end|>").strip()


@pytest.fixture
def steps(monkeypatch):
    """For each forward pass, how many tokens each conversation added."""
    seen = []

    def forward(model, work):
        seen.append([len(tokens) for _, tokens in work])
        return attention.forward_packed(model, work)

    monkeypatch.setattr(engine, "forward_packed", forward)
    return seen


@pytest.mark.parametrize(
    ("kind", "window"),
    [*((kind, None) for kind in sorted(attention.PACKABLE)), ("mistral", 8), ("gpt2", None)],
)
async def test_batches_and_reused_prefixes_change_no_answer(kind, window, tmp_path, steps):
    model = tiny.model(kind, **({"sliding_window": window} if kind == "mistral" else {}))
    texts = [till.TOOLKIT[:size] for size in (1500, 40, 1500, 300)] + ["退款"]
    async with Client(local(tiny.save(tmp_path, model))) as client:
        replies = await asyncio.gather(*(client.chat(asking(text)) for text in texts))
    expected = [alone(tmp_path, asking(text)) for text in texts]
    assert [each.turn.content for each in replies] == expected and len(set(expected)) == 4
    assert not steps if window or kind == "gpt2" else max(map(len, steps)) > 1


async def test_a_conversation_is_read_once(random_model, steps):
    messages = asking(till.TOOLKIT[:600])
    async with Client(local(random_model)) as client:
        first = await client.chat(messages)
        steps.clear()
        messages += [first.turn.message(), *asking("And then?")]
        second = await client.chat(messages)
    assert steps[0][0] <= second.usage.prompt_tokens - first.usage.prompt_tokens
    assert second.turn.content == alone(random_model, messages)


async def test_requests_give_way_when_memory_is_short(random_model, steps, monkeypatch):
    async def answers():
        async with Client(local(random_model, max_tokens=200)) as client:
            replies = await asyncio.gather(*(client.chat(asking(text)) for text in "abc"))
        return [each.turn.content for each in replies]

    unhindered = await answers()
    steps.clear()
    monkeypatch.setattr(engine, "CACHE_BYTES", 400 * 512)  # 400 tokens
    assert await answers() == unhindered
    assert max(map(max, steps)) > 50  # an answer that was under way was read again


async def test_sampling_and_stopping(random_model):
    async with Client(local(random_model, temperature=None, max_tokens=20)) as client:

        async def text(**fields):
            return (await client.chat(asking("hi"), **fields)).turn.content

        greedy = await text(temperature=0)
        assert await text(seed=1) == await text(seed=1) != await text(seed=2)
        assert await text(top_k=1, response_format={}) == greedy
        word = next(each for each in greedy.split()[1:] if each.isascii())
        assert await text(temperature=0, stop=word) == greedy.partition(word)[0].strip()


def test_tokens_are_drawn_by_their_probability():
    choose = Chooser(Settings(max_tokens=1, seed=0, temperature=0.5))
    logits = torch.tensor([0, 1, 0, 3, 0]).log()
    drawn = Counter(choose([0], logits) for _ in range(1000))
    assert drawn.keys() == {1, 3} and drawn[1] == pytest.approx(100, abs=30)


async def test_the_context_ends_as_a_servers_does(random_model):
    async with Client(local(random_model, max_tokens=100)) as client:
        reply = await client.chat(asking("退" * 332))
        assert reply.finish_reason == "length"
        assert reply.usage.prompt_tokens + reply.usage.completion_tokens == 1024
        with pytest.raises(ContextOverflow, match="1,024"):
            await client.chat(asking("退" * 400))


async def test_a_crash_or_a_cancellation_spares_later_requests(random_model, monkeypatch):
    async with Client(local(random_model)) as client:
        with monkeypatch.context() as patch:
            patch.setattr(engine, "forward_packed", lambda *_: [][0])
            with pytest.raises(ModelDown, match="out of range"):
                await client.chat(asking("hi"))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.chat(asking("hi"), max_tokens=900), 0.001)
        assert (await client.chat(asking("hi"))).turn.content == alone(random_model, asking("hi"))


def template(tmp_path, *replacements):
    source = tiny.TEMPLATE.read_text()
    for old, new in replacements:
        source = source.replace(old, new)
    (path := tmp_path / "template.jinja").write_text(source)
    return Template(local("m", chat_template=str(path)), tiny.tokenizer(), ["<|im_end|>"])


def test_calls_are_read_as_the_template_writes_them(tmp_path):
    tagged = template(tmp_path)
    turn = tagged.turn(f"<think>Hm</think>Wait.<tool_call>[{CALL}, {CALL}]</tool_call>", True)
    assert (turn.reasoning, turn.content) == ("Hm", "Wait.")
    assert [call.arguments for call in turn.calls] == [{"id": "</tool_call>"}] * 2
    for broken in (CALL, f"<tool_call>{CALL}", '<tool_call>{"name": 5}</tool_call>'):
        turn = tagged.turn(broken, True)
        assert (turn.content, turn.calls) == (broken, ())
    bare = template(tmp_path, ("<tool_call>", ""), ("</tool_call>", ""))
    assert bare.turn(CALL, True).calls[0].name == "get_order"
    assert not bare.turn('{"name": "Ann"}', True).calls


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("if tools", "if false"), "does not print the tool list"),
        (("tool_call>", "invoke>"), "writes a call as '<invoke>"),
        (("endfor", "end"), "failed"),
    ],
)
def test_templates_unfit_for_tools_are_refused(tmp_path, change, message):
    with pytest.raises(BadInput, match=f"{message}.*chat_template"):
        template(tmp_path, change).prompt(asking("hi"), TOOLS, {})


async def test_what_cannot_be_loaded_says_why(random_model, tmp_path, monkeypatch):
    async def refused(endpoint, message):
        with pytest.raises(BadInput, match=message):
            await Client(endpoint).__aenter__()

    await refused(local(tmp_path), "save_pretrained")
    tiny.model("qwen2").save_pretrained(tmp_path)
    await refused(local(tmp_path), "has no tokenizer")
    await refused(local(tiny.save(tmp_path, tiny.model().model)), "lacks lm_head")
    await refused(local(random_model, extra={"logit_bias": {}}), "cannot honour logit_bias")
    await refused(local(random_model, chat_template="missing.jinja"), "Cannot read")
    for name in [name for name in sys.modules if name.startswith("agentsynth.models.hf.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    await refused(local(random_model), r"pip install '\.\[hf\]'")


def test_a_model_taught_an_episode_passes_it(tmp_path, run):
    path = till.write(tmp_path / "scenarios", till.STATUS_TASK)
    (lesson,) = till.trajectories(run(path, out=tmp_path / "reference").run)
    text = tiny.tokenizer().apply_chat_template(lesson.messages(), lesson.tools, tokenize=False)
    model = local(tiny.save(tmp_path / "model", tiny.taught(text)), max_tokens=60)
    report = run(path, model=model)
    assert report.episodes.passed == report.episodes.total > 0
    assert json.dumps(till.trajectories(report.run)[0].messages()) == json.dumps(lesson.messages())
    tiny.save(tmp_path / "model", tiny.model())
    with pytest.raises(BadInput, match=r"cannot be resumed.*weights"):
        run(path, model=model)
