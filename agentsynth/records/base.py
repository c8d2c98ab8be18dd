"""What all records share."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


def digest(value: object) -> str:
    """A short id for JSON data, the same in every process and for any key order."""
    return hashlib.blake2b(_canonical(value).encode(), digest_size=8).hexdigest()
