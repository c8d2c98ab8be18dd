"""Rows of a Parquet file as JSON values."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentsynth.errors import BadInput
from agentsynth.records import Json


def parquet_rows(file: Path) -> Iterator[Json]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False) as table:
            for batch in table.iter_batches(batch_size=256):
                yield from map(_without_nulls, batch.to_pylist(maps_as_pydicts="strict"))
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"{file} is a damaged Parquet file ({error}). Copy it again.") from error


def _without_nulls(value: Any) -> Any:
    """Arrow gives every struct the keys of all others, so one tool's call gains another's."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value
