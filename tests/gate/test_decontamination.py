import asyncio
import gzip
import json

import pyarrow
import pyarrow.parquet
import pytest

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.gate import Gate, GateSettings
from agentsynth.gate.encoders import encoder_for
from agentsynth.gate.evaluation import read_items
from agentsynth.models import Endpoint
from agentsynth.records import Request, Task
from agentsynth.store import Run
from tests.gate.talk import chat, gate, read, say, talk, user, write_rows

EIGHT = "Which river flows through the capital of Hungary?"
CHINESE = "小明有五个苹果，吃掉两个还剩几个？"
LONG = (
    "Marta bakes 48 rolls every morning and sells 35 of them at the harbour market."
    " How many rolls does she have left after 12 days?"
)
PREAMBLE = (
    "Read the following question with care, think it through step by step,"
    " and then give your final answer as a single line. "
)


def decontaminate(folder, items, trajectories, embeddings=False):
    against = write_rows(folder / "eval.jsonl", [{"question": item} for item in items])
    settings = {"against": [against], "decontaminate": {"embeddings": embeddings}}
    return gate(folder, trajectories, only=["decontaminate"], **settings)


@pytest.mark.parametrize(
    "text",
    [
        f"Quick one. {EIGHT} Thanks.",
        EIGHT.upper().replace(" ", " \n"),
        f"请问{CHINESE}谢谢",
        LONG[:82] + " That is all.",
        "Book a table",
    ],
)
def test_planted_items_are_found(tmp_path, text):
    chats = [chat("leak", text), chat("clean", "Can you book a table by the river in Hungary?")]
    gated = decontaminate(tmp_path, [EIGHT, CHINESE, LONG, "book a table"], chats)
    assert gated.reasons == {"leak:1": "ngram_overlap"}


def test_a_hit_removes_the_whole_trajectory_and_shows_span_and_item(tmp_path):
    turns = user("Hello"), say("Hi."), user("Go on."), read(result=json.dumps({"note": CHINESE}))
    gated = decontaminate(tmp_path, [EIGHT, CHINESE], [talk("t", *turns)])
    assert list(gated.reasons) == ["t:1", "t:3"]
    evidence = gated.rejected[0]["evidence"]
    assert evidence == f'turn 4 has "小明有五个苹果吃掉两个还剩几个", from eval.jsonl:2: {CHINESE}'


@pytest.mark.parametrize("embeddings", [False, True])
@pytest.mark.parametrize("items", [[EIGHT, LONG], [EIGHT, LONG, "Why is ice slippery?"]])
def test_a_shared_preamble_is_no_leak(tmp_path, items, embeddings):
    chats = [
        chat("clean", PREAMBLE + "Which planet has the most moons?"),
        chat("whole", PREAMBLE + EIGHT),
        chat("bare", EIGHT),
    ]
    gated = decontaminate(tmp_path, [PREAMBLE + item for item in items], chats, embeddings)
    assert gated.kept == ["clean:1"]


def test_a_rewording_is_found_and_a_sibling_problem_is_not(tmp_path):
    reworded = (
        "Each morning Marta makes forty-eight buns, of which 35 are bought down at the port."
        " What is her surplus once twelve days have passed?"
    )
    sibling = "Ivan bakes 20 rolls every morning and sells 14. How many are left after 30 days?"
    gated = decontaminate(tmp_path, [EIGHT, LONG], [chat("a", reworded), chat("b", sibling)], True)
    assert gated.reasons == {"a:1": "reworded_item"}
    assert "both have 12, 35, 48" in gated.rejected[0]["evidence"]


def test_text_that_the_model_cannot_read_is_reported(tmp_path):
    gated = decontaminate(tmp_path, [CHINESE], [chat("a", "今天北京的天气怎么样？")], True)
    assert gated.kept == ["a:1"]
    assert "embeddings: multilingual" in gated.notes


def test_a_missing_model_is_refused_before_any_work(tmp_path):
    against = write_rows(tmp_path / "eval.jsonl", [EIGHT])
    with pytest.raises(InfrastructureError, match="embeddings: false"):
        Gate(GateSettings(against=[against], embeddings=str(tmp_path / "absent")))


COMMA = "If it rains, which way is faster?"
FILES = {
    "plain.txt": f"\ufeff{EIGHT}\r\n\r\n{COMMA}\r\n",
    "header.csv": f'id,Question,answer\n1,{EIGHT},Danube\n2,"{COMMA}",left\n',
    "title.CSV": f"\ufeffMy set;;\r\n;;\r\nid; QUESTION ;a\r\n1;{EIGHT};x\r\n2;{COMMA};y\r\n",
    "one_column.csv": f"question\n{EIGHT}\n{COMMA}\n",
    "no_header.tsv": f"{EIGHT}\t1\n{COMMA}\t2\n",
    "strings.json": json.dumps([EIGHT, COMMA]),
    "splits.json": json.dumps({"dev": [[EIGHT, "geo"]], "test": [[COMMA, "way"]]}),
    "wrapped.json": json.dumps({"about": "v2", "data": [{"q": EIGHT}, {"q": COMMA}]}),
    "plural.json": json.dumps({"questions": [{"q": EIGHT}, {"q": COMMA}]}),
    "by_id.json": json.dumps({"a": {"q": EIGHT}, "b": {"q": COMMA}}),
    "license_quiz.jsonl": json.dumps(EIGHT) + "\n" + json.dumps(COMMA),
    "license_quiz.txt": f"{EIGHT}\n{COMMA}",
    "initial.json": json.dumps([{"initial_prompt": q, "goal": "x"} for q in (EIGHT, COMMA)]),
    "typed.json": json.dumps([{"question_type": "geo", "body": q} for q in (EIGHT, COMMA)]),
    "parts.json": json.dumps([[{"role": "User", "parts": [{"text": q}]}] for q in (EIGHT, COMMA)]),
    "messages_as_text.json": json.dumps(
        [{"messages": json.dumps([{"role": "user", "content": q}])} for q in (EIGHT, COMMA)]
    ),
    "chat.jsonl": "\n".join(
        json.dumps(
            {
                "messages": [
                    {"role": "system", "content": LONG},
                    {"role": "user", "content": text},
                ],
                "tools": [{"description": LONG}],
            }
        )
        for text in (EIGHT, COMMA)
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    for path in tmp_path / name, tmp_path:
        assert [item.text for item in read_items(path)] == [EIGHT, COMMA]
        assert all(item.is_question for item in read_items(path))


@pytest.mark.parametrize(
    "content", ["book a table,dining\nreport a problem,help\n", "book a table\nreport a problem\n"]
)
def test_an_item_is_not_lost_as_a_header(tmp_path, content):
    (tmp_path / "eval.csv").write_text(content)
    assert [item.text for item in read_items(tmp_path)] == ["book a table", "report a problem"]


def test_files_of_a_folder_that_are_not_read_are_named(tmp_path):
    (folder := tmp_path / "eval").mkdir()
    write_rows(folder / "a.jsonl", [EIGHT])
    (folder / "b.xlsx").touch()
    (folder / "LICENSE").touch()
    settings = {"against": [folder], "decontaminate": {"embeddings": False}}
    assert (
        f"Not read in {folder}: b.xlsx." in gate(tmp_path, only=["decontaminate"], **settings).notes
    )


def test_a_run_gives_the_requests_that_failed_too(tmp_path):
    played = [
        chat("a", EIGHT),
        talk("b", user(COMMA), user("Yes, go.", act="yes"), outcome="failed"),
    ]
    folder = gate(tmp_path, played, only=[]).folder
    for path in folder, tmp_path:
        assert [item.text for item in read_items(path)] == [EIGHT, COMMA]


def test_parquet_and_gzip(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"problem": [EIGHT]}), tmp_path / "a.parquet")
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(json.dumps({"prompt": LONG}).encode()))
    assert [item.text for item in read_items(tmp_path)] == [EIGHT, LONG]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.txt", None, "not a file"),
        ("empty.jsonl", b"", "holds no text"),
        ("numbers.json", b"[1, 2]", "holds no text"),
        ("broken.jsonl", b'{"q": "a b"}\n{"q": \n', "broken.jsonl:2"),
        ("commas.csv", f"question\n{COMMA}\n{COMMA}\n{COMMA}".encode(), "more cells than"),
        ("utf16.csv", EIGHT.encode("utf-16"), "UTF-8"),
        ("gbk.txt", CHINESE.encode("gbk"), "UTF-8"),
    ],
)
def test_an_unusable_evaluation_set_is_refused(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        Gate(GateSettings(against=[tmp_path / name]))


SCENARIO = """
name: shop
tools: shop.py
tasks:
  greet:
    slots: {name: {choices: [Ada]}}
    say: "Greet {{ name }}."
    solution: [{call: greet, args: {name: "{{ name }}"}}, {reply: Hello.}]
  wave:
    draw: pick
    slots: {name: text}
    say: "Wave to {{ name }}."
    solution: [{call: greet, args: {name: "{{ name }}"}}, {reply: Hello.}]
cases:
  - {task: greet, seed: 1, slots: {name: Cy}}
"""
TOOLKIT = '''
def greet(name: str) -> str:
    """Greet someone."""
    return name


def pick(rng):
    return {"name": rng.choice(["Ada", "Bo"])}
'''


def test_a_scenario_folder_matches_on_task_and_slots(tmp_path):
    (tmp_path / "eval").mkdir()
    (tmp_path / "eval/shop.yaml").write_text(SCENARIO)
    (tmp_path / "eval/shop.py").write_text(TOOLKIT)
    write_rows(tmp_path / "eval/questions.jsonl", [EIGHT])
    chats = [chat("log", "Greet Ada.")]
    with Run.open(tmp_path / "run", create=True) as run:
        for position, name in enumerate(
            ["greet.Ada", "greet.Bo", "greet.Cy", "wave.Bo", "other.Ada"]
        ):
            template, person = name.split(".")
            origin = {"scenario": "shop", "template": template}
            requests = [Request(text="Hi", slots={"name": person})]
            task = Task(id=name, family=name, seed="", language="en", requests=requests, **origin)
            run.add_task(position, task)
            chats.append(chat(name, "Worded otherwise.", **origin))
        run.commit()
    gated = gate(tmp_path, chats, only=["decontaminate"], against=[tmp_path / "eval"])
    assert gated.reasons == dict.fromkeys(
        ["greet.Ada:1", "greet.Cy:1", "wave.Bo:1"], "evaluation_task"
    )
    assert "1 trajectories could not match" in gated.notes
    assert f"against the tasks of {tmp_path / 'eval'}, by their names and slots" in gated.notes
    assert f"Not read in {tmp_path / 'eval'}: questions.jsonl." in gated.notes


def test_an_embeddings_endpoint_works_under_a_running_loop(server):
    server.answer = lambda *_: {"data": [{"index": 0, "embedding": [1, 0]}]}

    async def in_a_notebook():
        return encoder_for(Endpoint(model="m", base_url=server.url)).encode(["a"])

    assert asyncio.run(in_a_notebook()).tolist() == [[1, 0]]
