import pytest
from pydantic import ValidationError

from agentsynth.models import Client, Endpoint, ModelDown, ModelRefused
from tests.stub_server import calls, say

pytestmark = pytest.mark.anyio
HELLO = [{"role": "user", "content": "hello"}]


async def chat(stub, *answers, retries=3):
    remaining = iter(answers)
    stub.answer = lambda _: next(remaining)
    async with Client(stub.endpoint(retries=retries)) as client:
        return await client.chat(HELLO)


async def test_passing_faults_are_retried(stub):
    faults = [(429, "slow down", {"Retry-After": "0.01"}), (503, "loading"), (200, {"choices": []})]
    assert (await chat(stub, *faults, say("hi"))).turn.content == "hi"
    with pytest.raises(ModelDown, match="HTTP 503: loading"):
        await chat(stub, *faults[:2], faults[1], retries=1)


async def test_only_a_finished_answer_counts_as_the_models_silence(stub):
    with pytest.raises(ModelDown, match="not a completion"):
        await chat(stub, (200, {"choices": [{"message": {}}]}), retries=0)
    assert (await chat(stub, say(None))).turn.content == ""


@pytest.mark.parametrize(
    "fault",
    [(400, "bad"), (401, "who?"), (404, "no model"), (429, "insufficient_quota"), (302, "moved")],
)
async def test_permanent_faults_are_not(stub, fault):
    with pytest.raises(ModelRefused, match=fault[1][:3]):
        await chat(stub, fault)
    assert len(stub.requests) == 1


async def test_the_key_is_sent_and_never_repeated(stub, monkeypatch):
    monkeypatch.setenv("AGENTSYNTH_API_KEY", "sk-secret")
    with pytest.raises(ModelRefused) as refusal:
        await chat(stub, (401, "sk-secret is wrong"))
    assert stub.headers[0]["Authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in str(refusal.value)


def test_openais_key_goes_only_where_it_belongs(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai")
    monkeypatch.delenv("AGENTSYNTH_API_KEY", raising=False)
    assert Endpoint(model="m", base_url="https://api.openai.com").key() == "sk-openai"
    assert Endpoint(model="m", base_url="https://models.example.com/v1").key() is None


@pytest.mark.parametrize(
    "name", ["adapter_model.safetensors", "generation_config.json", "tokenizer_config.json"]
)
def test_a_folder_that_answers_differently_is_another_model(tmp_path, name):
    model = Endpoint(model=f"hf:{tmp_path}")
    (tmp_path / name).write_text("first")
    before = model.sampling()
    (tmp_path / "trainer_state.json").write_text("{}")
    assert model.sampling() == before
    (tmp_path / name).write_text("later")
    assert model.sampling() != before


@pytest.mark.parametrize("url", ["http://h:1", "http://h:1/v1/", "http://h:1/v1/chat/completions"])
def test_urls_as_people_type_them(url):
    assert Endpoint(model="m", base_url=url).base_url == "http://h:1/v1"


@pytest.mark.parametrize("url", ["localhost:8000", "https://me:secret@h/v1", "https://key@h/v1"])
def test_urls_that_are_refused(url):
    with pytest.raises(ValidationError):
        Endpoint(model="m", base_url=url)


@pytest.mark.parametrize("raw", ['{"a": 0.3}', r'"{\"a\": 0.3}"'])
async def test_arguments_encoded_once_or_twice(stub, raw):
    assert (await chat(stub, calls(("f", raw)))).turn.calls[0].arguments == {"a": 0.3}
