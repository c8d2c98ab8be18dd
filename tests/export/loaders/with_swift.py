"""Load an export with ms-swift's own loader and template, and print what carries loss.

Usage: with_swift.py MODEL EXPORT sft|dpo|kto RESULT
"""

import json
import sys
from pathlib import Path

from swift import get_processor, get_template, load_dataset

name, export, objective, result = sys.argv[1:]
tokenizer = get_processor(name, model_type="qwen2", use_hf=True)
template = get_template(
    tokenizer, template_type="qwen2_5", agent_template="hermes", max_length=100_000
)
template.set_mode({"sft": "train", "dpo": "rlhf", "kto": "kto"}[objective])
dataset, _ = load_dataset([str(Path(export) / "train.jsonl")], strict=True, shuffle=False)


def split(row, prefix=""):
    pairs = list(zip(row[f"{prefix}input_ids"], row[f"{prefix}labels"], strict=True))
    return [
        tokenizer.decode([token for token, label in pairs if (label != -100) == trained])
        for trained in (False, True)
    ]


rows = []
for row in map(template.encode, dataset):
    prompt, trained = split(row, "" if objective == "sft" else "chosen_")
    rows.append({"prompt": prompt, "trained" if row.get("label", True) else "rejected": trained})
    if objective == "dpo":
        rows[-1]["rejected"] = split(row, "rejected_")[1]
Path(result).write_text(json.dumps(rows))
