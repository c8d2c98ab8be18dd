"""CPU time of `hf:` beside transformers' own two ways to batch, on prompts like an agent's.

    OMP_NUM_THREADS=1 python benchmarks/hf_chat.py

All decode greedily, from a cold cache, and should write the same answers.
"""

import argparse
import asyncio
import time
from pathlib import Path

from transformers import ContinuousBatchingConfig, GenerationConfig

from agentsynth.models import Client, Endpoint
from agentsynth.models.hf.weights import load_model, load_tokenizer

SYSTEM = (Path(__file__).parents[1] / "scenarios/shop/policy.md").read_text()
NEW_TOKENS = 32


async def ours(source, conversations):
    endpoint = Endpoint(model=f"hf:{source}", temperature=0, max_tokens=NEW_TOKENS)
    async with Client(endpoint) as client:
        start = time.process_time()
        replies = await asyncio.gather(*map(client.chat, conversations))
        return time.process_time() - start, [reply.turn.content for reply in replies]


def padded(model, tokenizer, prompts, config):
    batch = tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
    return model.generate(**batch, generation_config=config)[:, batch.input_ids.shape[1] :]


def continuous(model, _, prompts, config):
    pages = ContinuousBatchingConfig(page_size=32, num_blocks=1024, max_batch_tokens=512)
    outputs = model.generate_batch(prompts, config, pages, progress_bar=False)
    return [output.generated_tokens for output in outputs.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--requests", type=int, default=32)
    given = parser.parse_args()
    conversations = [
        [
            {"role": "system", "content": SYSTEM},
            {"role": "user", "content": f"Order {4107 + 37 * n} came {n + 2} days late. What now?"},
        ]
        for n in range(given.requests)
    ]
    tokenizer, model = load_tokenizer(given.model), load_model(given.model)
    prompts = tokenizer.apply_chat_template(conversations, add_generation_prompt=True).input_ids
    seconds, answers = asyncio.run(ours(given.model, conversations))
    print(f"hf: {seconds:.1f} s for {len(prompts)} prompts of about {len(prompts[0])} tokens")
    end = tokenizer.eos_token_id
    config = GenerationConfig(max_new_tokens=NEW_TOKENS, eos_token_id=end, pad_token_id=end)
    for peer in (padded, continuous):
        start = time.process_time()
        texts = tokenizer.batch_decode(
            peer(model, tokenizer, prompts, config), skip_special_tokens=True
        )
        theirs = time.process_time() - start
        same = sum(text.strip() == answer for text, answer in zip(texts, answers, strict=True))
        print(f"{peer.__name__}: {theirs:.1f} s, {theirs / seconds:.1f}x; {same} answers the same")


if __name__ == "__main__":
    main()
