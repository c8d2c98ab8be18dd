"""Load an export with ms-swift's own loader and template, and record what carries loss.

Usage: with_swift.py MODEL EXPORT sft|dpo|kto RESULT
"""

import json
import sys
from pathlib import Path

from labels import describe
from swift import get_processor, get_template, load_dataset

name, export, objective, result = sys.argv[1:]
tokenizer = get_processor(name, model_type="qwen2", use_hf=True)
template = get_template(
    tokenizer, template_type="qwen2_5", agent_template="hermes", max_length=100_000
)
template.set_mode({"sft": "train", "dpo": "rlhf", "kto": "kto"}[objective])
dataset, _ = load_dataset([str(Path(export) / "train.jsonl")], strict=True, shuffle=False)

prefix = "" if objective == "sft" else "chosen_"
encoded = map(template.encode, dataset)
rows = [describe(tokenizer, row, prefix, desirable=row.get("label", True)) for row in encoded]
Path(result).write_text(json.dumps(rows))
