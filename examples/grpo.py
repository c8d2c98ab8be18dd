"""TRL's GRPO trainer against a scenario: python grpo.py SCENARIOS MODEL --out DIR"""

import argparse
from pathlib import Path

import torch
from anyio.from_thread import start_blocking_portal
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from agentsynth.environment import Environment


async def play(episode, trainer):
    """One episode as one sequence of tokens. Only those that the model wrote are trained on."""
    model, tokenizer = trainer.model, trainer.processing_class

    def render(messages, **options):
        return tokenizer.apply_chat_template(messages, episode.tools, tokenize=False, **options)

    def encode(text):
        return tokenizer.encode(text, add_special_tokens=False)

    prompt = encode(render(episode.messages, add_generation_prompt=True))
    tokens, mask = [], []
    while not episode.done:
        context = torch.tensor([prompt + tokens], device=model.device)
        output = model.generate(context, generation_config=trainer.generation_config)
        written = output[0, context.shape[1] :].tolist()
        tokens, mask = tokens + written, mask + [1] * len(written)
        text = tokenizer.decode(written).removesuffix(tokenizer.eos_token)
        new = await episode.step(text, cut_off=written[-1] != tokenizer.eos_token_id)
        if not episode.done:
            turns = render(episode.messages[: -len(new)]).count(tokenizer.eos_token)
            whole = render(episode.messages, add_generation_prompt=True)
            told = encode(whole.split(tokenizer.eos_token, turns)[-1])
            tokens, mask = tokens + told, mask + [0] * len(told)
    return {
        "prompt_ids": prompt,
        "completion_ids": tokens or [tokenizer.eos_token_id],  # none if it errored at the start
        "env_mask": mask or [0],
        "checks": episode.rewards,
    }


def passed(checks, **_):
    """None, for an errored episode, takes it out of its group."""
    return [each and min(each.values()) for each in checks]


def share_of_checks(checks, **_):
    """Gives a weak model a start. Keep its weight low: doing nothing passes most checks."""
    return [each and sum(each.values()) / len(each) for each in checks]


def train(options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Environment(options.scenarios)) as environment,
    ):

        def rollout(tasks, trainer):
            seed = trainer.state.global_step  # the same for a group, and new for each step
            episodes = [portal.call(environment.reset, task, seed) for task in tasks]
            trainer.model.eval()
            rows = [portal.call(play, episode, trainer) for episode in episodes]
            trainer.model.train()
            return {key: [row[key] for row in rows] for key in rows[0]} | {"logprobs": None}

        tasks = portal.call(environment.tasks, options.steps)
        trainer = GRPOTrainer(
            options.model,
            reward_funcs=[passed, share_of_checks],
            rollout_func=rollout,
            train_dataset=Dataset.from_list([{"prompt": task.id} for task in tasks]),
            args=GRPOConfig(
                options.out,
                max_steps=options.steps,
                num_generations=4,
                per_device_train_batch_size=4,
                max_completion_length=options.tokens,
                reward_weights=[1.0, 0.1],
                logging_steps=1,
                use_cpu=not torch.cuda.is_available(),
                bf16=torch.cuda.is_available(),
            ),
        )
        if options.template:
            trainer.processing_class.chat_template = options.template.read_text()
        trainer.train()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios")
    parser.add_argument("model")
    parser.add_argument("--out", required=True)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--tokens", type=int, default=256, help="the most in one turn")
    parser.add_argument("--template", type=Path, help="a chat template that prints the tools")
    train(parser.parse_args())
