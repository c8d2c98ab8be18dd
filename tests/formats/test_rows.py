import gzip
import json
import tracemalloc

import pyarrow
import pyarrow.parquet
import pytest

from agentsynth.errors import BadInput
from agentsynth.formats import read_rows, rows
from tests.formats.logs import jsonl

ROWS = [{"text": "one\u2028line\x85退款", "n": 0.3}, {"text": 'a "]" b', "n": 2**70}]
SAVED = {
    "lines": jsonl(*ROWS),
    "lines with a BOM and CRLF": "\ufeff" + jsonl(*ROWS).replace("\n", "\r\n"),
    "lines with blanks between": "\n" + jsonl(*ROWS).replace("\n", "\n \n"),
    "lines with no last line end": jsonl(*ROWS).rstrip("\n"),
    "files joined with their BOMs": "".join(f"\ufeff{jsonl(row)}" for row in ROWS),
    "an array on one line": json.dumps(ROWS) + "\n",
    "an indented array with a BOM": "\ufeff" + json.dumps(ROWS, indent=2),
    "an array with an item per line": "[\n" + ",\n".join(map(json.dumps, ROWS)) + "\n]",
    "indented objects in a row": "\n".join(json.dumps(row, indent=2) for row in ROWS),
}


def values(path):
    return [value for _, value in read_rows(path)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("saved", SAVED)
def test_the_content_tells_the_container(tmp_path, saved, pack):
    (tmp_path / "data.json").write_bytes(pack(SAVED[saved].encode()))
    assert values(tmp_path / "data.json") == ROWS


@pytest.mark.parametrize("chunk", range(1, 12))
def test_an_array_may_be_cut_anywhere_between_reads(tmp_path, monkeypatch, chunk):
    items = [*ROWS, 123456789.5, True, None, "é\\", [1, [2]], {"x": float("-inf")}]
    monkeypatch.setattr(rows, "_CHUNK", chunk)
    (tmp_path / "data.json").write_text(json.dumps(items))
    assert values(tmp_path / "data.json") == items


def test_a_large_array_is_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "_CHUNK", 1 << 14)
    (tmp_path / "data.json").write_text(json.dumps([{"text": "x" * 1000}] * 4000))
    tracemalloc.start()
    count = sum(1 for _ in read_rows(tmp_path / "data.json"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < 400_000


def test_positions_are_lines_or_indices(tmp_path):
    (tmp_path / "a.jsonl").write_text("{}\n\n{}\n")
    (tmp_path / "b.json").write_text("[{}, {}]")
    places = [str(position).removeprefix(f"{tmp_path}/") for position, _ in read_rows(tmp_path)]
    assert places == ["a.jsonl:1", "a.jsonl:3", "b.json[0]", "b.json[1]"]


def test_a_folder_gives_its_data_files_only(tmp_path):
    names = ["A.JSONL", "sub/b.json", "LICENSE", "dataset_info.json", ".git/c.json", "run/d.jsonl"]
    for name in [*names, "run/run.db"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps({"name": name}))
    assert [row["name"] for row in values(tmp_path)] == names[:2]


def test_parquet_structs_gain_no_keys(tmp_path):
    calls = [{"arguments": {"a": 1}}, {"arguments": {"b": "x"}}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(calls), tmp_path / "data")
    assert values(tmp_path / "data") == calls


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1}\n{"a": \n', "data:2: not valid JSON"),
        (b'[\n{"a": 1},\n{"a": oops},\n{"a": "some more text"}]', "data[1]: not valid JSON"),
        (b'[{"a": 1},', "data[1]: not valid JSON"),
        ('{"a": "é"}\n'.encode("latin-1"), "not UTF-8"),
        ('[{"a": "é"}]'.encode("latin-1"), "not UTF-8"),
        ('{"a": 1}\n'.encode("utf-16"), "not UTF-8"),
        (gzip.compress(b'{"a": 1}\n' * 50)[:-12], "damaged gzip"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_input_names_its_cause(tmp_path, content, cause):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(BadInput) as refusal:
        values(tmp_path / "data")
    assert cause in str(refusal.value)
