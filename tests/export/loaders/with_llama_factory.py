"""Load an export with LLaMA-Factory's own pipeline, and record what carries loss.

Usage: with_llama_factory.py MODEL EXPORT sft|dpo|kto RESULT
"""

import json
import sys
from pathlib import Path

from labels import describe
from llamafactory.data import get_dataset, get_template_and_fix_tokenizer
from llamafactory.hparams import DataArguments, ModelArguments
from transformers import AutoTokenizer, Seq2SeqTrainingArguments

name, export, objective, result = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(name)
data = DataArguments(
    dataset=Path(export).name,
    dataset_dir=export,
    template="qwen",
    cutoff_len=100_000,
    mask_history=objective == "sft",
)
dataset = get_dataset(
    get_template_and_fix_tokenizer(tokenizer, data),
    ModelArguments(model_name_or_path=name),
    data,
    Seq2SeqTrainingArguments(output_dir=str(Path(result).parent / "trained"), use_cpu=True),
    "rm" if objective == "dpo" else objective,
    tokenizer,
)["train_dataset"]

prefix = "chosen_" if objective == "dpo" else ""
rows = [describe(tokenizer, row, prefix, desirable=row.get("kto_tags", True)) for row in dataset]
Path(result).write_text(json.dumps(rows))
