from itertools import count

import pytest

from tests.formats.logs import import_into, jsonl


@pytest.fixture
def load(tmp_path):
    """Import records into a new run."""
    numbers = count()

    def load(*records, **options):
        file = tmp_path / "log.jsonl"
        file.write_text(jsonl(*records), "utf-8")
        return import_into(tmp_path / f"run{next(numbers)}", file, **options)

    return load
