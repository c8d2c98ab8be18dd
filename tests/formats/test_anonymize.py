import json

import pytest

from agentsynth.errors import BadInput
from tests.formats.logs import calling, chat, import_into, jsonl, said


@pytest.mark.parametrize(
    "private",
    [
        "ada.quill@mail.org",
        "(415) 555-0134",
        "+44 20 7946 0958",
        "13812345678",
        "11010519491231002X",
        "078-05-1120",
        "4111 1111 1111 1111",
    ],
)
def test_contact_data_gets_one_stand_in_everywhere(load, private):
    record = {"messages": [said("user", f"我是{private}。"), calling({"who": private})]}
    first, second = load(record, chat(private), anonymize=True).trajectories
    stand_in = second.turns[0].content
    assert stand_in != private
    assert first.turns[0].content == f"我是{stand_in}。"
    assert first.turns[1].calls[0].arguments == {"who": stand_in}


def test_amounts_dates_and_order_numbers_stay(load):
    text = "Refund 1,234.50 on #W2378156, item 4760268021, on 2026-03-02, ratio 0.13812345678."
    assert load(chat(text), anonymize=True).only.turns[0].content == text


def test_names_found_in_fields_are_replaced_in_prose_and_ids(load):
    person = {
        "first_name": "Will",
        "last_name": "Müller",
        "address1": "12 Elm Road",
        "姓名": "王小明",
    }
    messages = [
        said("user", "I am Will Müller (王小明), id will_müller_88. I will wait at 12 Elm Road."),
        calling({"id": "will_müller_88"}),
        said("tool", json.dumps(person)),
    ]
    asked, called, result = load({"messages": messages}, anonymize=True).only.turns
    first, last, address, chinese = json.loads(result.content).values()
    assert not {first, last, address, chinese} & set(person.values())
    user_id = f"{first}_{last}_88".lower()
    assert called.calls[0].arguments == {"id": user_id}
    assert asked.content == (
        f"I am {first} {last} ({chinese}), id {user_id}. I will wait at {address}."
    )


def test_a_call_still_follows_from_what_the_user_typed(load):
    typed = said("user", "I am ada_quill_7, on (415) 555-0134, at 12 Elm Rd.")
    called = calling({"user_id": "ada_quill_7", "to": "4155550134", "address": "12 Elm Road"})
    asked, reply = load({"messages": [typed, called]}, anonymize=True).only.turns
    user_id, to, address = reply.calls[0].arguments.values()
    phone = f"({to[:3]}) {to[3:6]}-{to[6:]}"
    assert asked.content == f"I am {user_id}, on {phone}, at {address.replace('Road', 'Rd')}."
    assert not any(part in asked.content for part in ("quill", "555-0134", "Elm"))


def test_the_run_never_holds_the_originals(tmp_path):
    private = "ada.quill@mail.org"
    bad = {"messages": [said("tool", private)]}
    facts = {"user": private, "session_id": private, "task_id": private}
    (tmp_path / "log.jsonl").write_text(jsonl(chat(private, **facts), bad))
    (tmp_path / "later.jsonl").write_text(jsonl(chat(private)))
    import_into(tmp_path / "run", tmp_path / "log.jsonl", anonymize=True)
    imported = import_into(tmp_path / "run", tmp_path / "later.jsonl")
    assert (len(imported.trajectories), len(imported.drops)) == (2, 1)
    assert not [file for file in (tmp_path / "run").iterdir() if b"quill" in file.read_bytes()]


def test_a_run_that_holds_originals_cannot_be_anonymized(tmp_path):
    (tmp_path / "log.jsonl").write_text(jsonl(chat()))
    import_into(tmp_path / "run", tmp_path / "log.jsonl")
    with pytest.raises(BadInput, match="not anonymized"):
        import_into(tmp_path / "run", tmp_path / "log.jsonl", anonymize=True)
