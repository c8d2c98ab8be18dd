"""Load an export as a TRL user would, take one training step, and record what carried loss.

Usage: with_trl.py MODEL TEMPLATE EXPORT sft|dpo|kto RESULT
"""

import json
import sys
from pathlib import Path

import trl
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

name, template, export, objective, result = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(name)
tokenizer.chat_template = Path(template).read_text()
if Path(export).is_dir():
    dataset = load_dataset(export, split="train")
else:
    dataset = load_dataset("json", data_files=export, split="train")


def small_model():
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **shape)
    return AutoModelForCausalLM.from_config(config)


config = getattr(trl, f"{objective.upper()}Config")(
    output_dir=str(Path(result).parent / "trained"),
    max_length=None,
    max_steps=1,
    per_device_train_batch_size=2,
    use_cpu=True,
    bf16=False,
    report_to=[],
    save_strategy="no",
)
trainer = getattr(trl, f"{objective.upper()}Trainer")(
    model=small_model(),
    args=config,
    train_dataset=dataset,
    processing_class=tokenizer,
    **({} if objective == "sft" else {"ref_model": small_model()}),
)

rows = []
for row in trainer.train_dataset:
    if objective == "sft":
        batch = trainer.data_collator([row])
        ids, labels = batch["input_ids"][0], batch["labels"][0]
        parts = {"prompt": ids[labels == -100], "trained": ids[labels != -100]}
    elif objective == "dpo":
        parts = {"prompt": row["prompt_ids"], "trained": row["chosen_ids"]}
        parts["rejected"] = row["rejected_ids"]
    else:
        side = "trained" if row["label"] else "rejected"
        parts = {"prompt": row["prompt_ids"], side: row["completion_ids"]}
    rows.append({key: tokenizer.decode(ids) for key, ids in parts.items()})
Path(result).write_text(json.dumps(rows))
trainer.train()
