"""Real transformers models, small enough to make in a test."""

from functools import cache

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from tests import till

TEMPLATE = till.ROOT / "tests/export/chatml-tools.jinja"
VOCABULARY = 600


@cache
def tokenizer():
    from transformers import PreTrainedTokenizerFast

    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=["<|im_start|>", "<|im_end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([till.TOOLKIT, TEMPLATE.read_text()], trainer)
    return PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token="<|im_end|>", chat_template=TEMPLATE.read_text()
    )


def model(kind="llama", **config):
    """Weights are large by default, so that every token of a prompt bears on the answer."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.set_num_threads(1)
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "head_dim": 16}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    tokens = {"vocab_size": len(tokenizer()), "bos_token_id": 0, "eos_token_id": 1}
    rest = {"max_position_embeddings": 1024, "initializer_range": 0.3, "pad_token_id": 1}
    settings = shape | heads | tokens | rest | config
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **settings)).eval()


def taught(text):
    """A model that knows `text` by heart."""
    import torch

    pupil = model(initializer_range=0.02)
    ids = torch.tensor([tokenizer().encode(text)])
    optimizer = torch.optim.Adam(pupil.parameters(), 6e-3)
    for _ in range(600):
        output = pupil(input_ids=ids, labels=ids)
        if output.logits[0, :-1].argmax(-1).equal(ids[0, 1:]):
            return pupil
        output.loss.backward()
        torch.nn.utils.clip_grad_norm_(pupil.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    raise AssertionError("the model did not learn the text")


def save(folder, weights):
    weights.save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return folder
