"""Fine-tunes a small model on the export in data/, and saves it in student/."""

import torch
from datasets import load_dataset
from trl import SFTConfig, SFTTrainer

gpu = torch.cuda.is_available()
settings = SFTConfig(
    "student",
    chat_template_path="tools.jinja",
    max_length=None,  # the default would cut long rows, and their targets come last
    learning_rate=1.5e-4,
    num_train_epochs=1,
    per_device_train_batch_size=2,
    gradient_checkpointing=False,
    use_cpu=not gpu,
    bf16=gpu,
)
trainer = SFTTrainer(
    "HuggingFaceTB/SmolLM2-135M-Instruct", settings, train_dataset=load_dataset("data")["train"]
)
trainer.train()
trainer.save_model()
