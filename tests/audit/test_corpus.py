import pyarrow
import pyarrow.parquet
import pytest

from agentsynth.errors import BadInput
from agentsynth.formats.corpus import holds_conversations, read_corpus

TEXTS = ["Where is my parcel, please?", "我的快递到哪里了？"]
A, B = TEXTS


def texts(path, field=None):
    return [text for row in read_corpus(path, field) for text in row.texts.values()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"\ufeff{A}\r\n\r\n{B}\r\n"),
        ("a.csv", f'Our requests\n\nID; Text \n1;"{A}"\n;\n2;{B}\n'),
        ("a.csv", f'ticket,customer says\n1,"{A}"\n2,{B}\n'),
        ("a.csv", f"text\n{A}\n{B}\n"),
        ("a.TSV", f"{A}\t18\n{B}\t3\n"),
        ("a.jsonl", f'{{"id": "x", "Body": "{A}"}}\n{{"id": "y", "Body": "{B}"}}\n'),
        ("a.jsonl", f'{{"question": "{A}", "answer": "18"}}\n{{"question": "{B}", "answer": "B"}}'),
        ("a.json", f'["{A}", "{B}"]'),
        ("a.json", f'{{"version": "2", "train": [["{A}", "track"]], "test": [["{B}", "track"]]}}'),
        ("a.json", f'[{{"name": "n", "instances": [{{"output": "{A}"}}, {{"output": "{B}"}}]}}]'),
    ],
)
def test_the_text_is_found_in_any_shape(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    (tmp_path / "LICENSE.txt").write_text("Not data.")
    assert texts(tmp_path) == TEXTS and not holds_conversations(tmp_path)


def test_a_named_field_is_read_and_can_be_replaced(tmp_path):
    rows = [{"text": "other words", "turn": {"said": text}} for text in (*TEXTS, None)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path := tmp_path / "a.parquet")
    first, _, lacking = read_corpus(path, "Said")
    assert (first.field, first.texts, lacking.texts) == ("turn.said", {("turn", "said"): A}, {})
    assert first.replaced({("turn", "said"): "new"})["turn"] == {"said": "new"}
    assert first.value == rows[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", A.encode("utf-16"), "not UTF-8"),
        ("a.txt", b"\n \n", "holds no text"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "a.jsonl:2"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        texts(tmp_path / name)
