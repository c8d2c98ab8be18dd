"""One half of an arm's budget, with TRL. Every arm has the same schedule."""

import random
import shutil
from pathlib import Path

import torch
from datasets import Dataset, load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import SFTConfig, SFTTrainer

TEMPLATE = Path(__file__).parents[2] / "examples/library/tools.jinja"
LEARNING_RATE = 1.5e-4
IGNORED = -100  # as a label


def portion(export: Path, tokens: int, number: int) -> list[dict]:
    """The export's shuffled rows are dealt into portions of `tokens`, prompts included."""
    rows = load_dataset(str(export), split="train").remove_columns("meta").to_list()
    random.Random(0).shuffle(rows)
    dealt, taken = 0, []
    for row in rows:
        dealt += len(row["input_ids"])
        if number * tokens < dealt <= (number + 1) * tokens:
            taken.append(row)
    if dealt < (number + 1) * tokens:
        raise SystemExit(
            f"{export} has {dealt:,} tokens, and {(number + 1) * tokens:,} are needed."
        )
    return taken


class TargetsOnly(SFTTrainer):
    """The same loss. TRL also computes logits for the prompt, which is slow without a GPU."""

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        labels = inputs["labels"][:, 1:]
        is_target = labels != IGNORED
        with self.accelerator.autocast():
            hidden = model.model(inputs["input_ids"], use_cache=False).last_hidden_state
            logits = model.lm_head(hidden[:, :-1][is_target])
        loss = torch.nn.functional.cross_entropy(logits.float(), labels[is_target], reduction="sum")
        return loss / num_items_in_batch


def train(start: str, rows: list[dict], out: Path, *, last: bool) -> None:
    """The rate is held through the first half, and falls to nothing through the `last`."""
    model = AutoModelForCausalLM.from_pretrained(start, dtype="float32")
    model.get_input_embeddings().requires_grad_(False)  # a fifth of the weights, and of the time
    tokenizer = AutoTokenizer.from_pretrained(start)
    tokenizer.chat_template = TEMPLATE.read_text()
    unfinished = out.with_suffix(".unfinished")
    settings = SFTConfig(
        output_dir=str(unfinished),
        num_train_epochs=1,
        per_device_train_batch_size=1,  # no padding
        gradient_accumulation_steps=4,
        learning_rate=LEARNING_RATE,
        lr_scheduler_type="linear" if last else "constant_with_warmup",
        warmup_steps=5,
        max_length=None,
        use_cpu=True,
        bf16=torch.cpu.get_capabilities().get("avx512_bf16", False),  # elsewhere it is slower
        gradient_checkpointing=False,
        save_strategy="no",
        report_to="none",
    )
    trainer = TargetsOnly(
        model, settings, train_dataset=Dataset.from_list(rows), processing_class=tokenizer
    )
    trainer.train()
    trainer.save_model()
    shutil.move(unfinished, out)
