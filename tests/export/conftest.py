import json

import pytest

from agentsynth.store import Run
from tests.export.runs import TEMPLATE


@pytest.fixture
def run(tmp_path):
    with Run.open(tmp_path / "run", create=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def tokenizer(tmp_path_factory):
    """A real tokenizer with a token for each byte, and one for two line ends."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [*map(chr, visible), *map(chr, range(256, 512 - len(visible))), "ĊĊ"]
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    definition = {
        "version": "1.0",
        "added_tokens": [
            {"id": len(letters) + index, "content": token, "special": True, **flags}
            for index, token in enumerate(("<|im_start|>", "<|im_end|>"))
        ],
        "pre_tokenizer": level | {"use_regex": False},
        "decoder": level,
        "model": {
            "type": "BPE",
            "vocab": {letter: index for index, letter in enumerate(letters)},
            "merges": [["Ċ", "Ċ"]],
        },
    }
    config = {"eos_token": "<|im_end|>", "chat_template": TEMPLATE.read_text()}
    folder = tmp_path_factory.mktemp("tokenizer")
    (folder / "tokenizer.json").write_text(json.dumps(definition))
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return str(folder)
