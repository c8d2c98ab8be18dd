"""Writing rows as JSONL or Parquet."""

from pathlib import Path
from typing import Any

from agentsynth.gate.output import encode
from agentsynth.records import Json

_ROW_GROUP_CHARACTERS = 32 << 20


class JsonLines:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")

    def add(self, row: Json) -> None:
        self._file.write(encode(row) + b"\n")

    def close(self) -> None:
        self._file.close()


class ParquetTable:
    """A list in a row holds token ids, or JSON texts that are typed so. Arrow infers the rest."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer: Any = None
        self._rows: list[Json] = []
        self._characters = 0

    def add(self, row: Json) -> None:
        self._rows.append(row)
        for value in row.values():
            texts = value if isinstance(value, list) else [value]
            self._characters += sum(len(text) if isinstance(text, str) else 8 for text in texts)
        if self._characters > _ROW_GROUP_CHARACTERS:
            self._flush()

    def close(self) -> None:
        if self._rows:
            self._flush()
        self._writer.close()

    def _flush(self) -> None:
        import pyarrow
        import pyarrow.parquet

        columns = {}
        for name, sample in self._rows[0].items():
            values = [row[name] for row in self._rows]
            if isinstance(sample, list) and all(isinstance(item, str) for item in sample):
                texts = pyarrow.array(values, pyarrow.list_(pyarrow.string()))
                columns[name] = texts.cast(pyarrow.list_(pyarrow.json_()))
            else:
                columns[name] = pyarrow.array(values)
        table = pyarrow.table(columns)
        if self._writer is None:
            self._writer = pyarrow.parquet.ParquetWriter(
                self._path, table.schema, compression="zstd", write_statistics=False
            )
        self._writer.write_table(table)
        self._rows, self._characters = [], 0
