"""Rendering an example as a trainer will, to see that its loss falls where it should."""

import json
from os.path import commonprefix

from agentsynth.errors import BadInput
from agentsynth.export.example import Example, LeftOut
from agentsynth.export.template import ChatTemplate
from agentsynth.records import Turn

_ANOTHER = "Give one that does with --chat-template, and serve the model with it too."
_TOKEN_SPANS = "token_spans_prompt_and_target"
_NO_LOSS = -100
_SEAM = 64  # characters; longer than any token that could span the end of a prompt


class Renderer:
    def __init__(self, template: ChatTemplate, max_length: int | None) -> None:
        self.template = template
        self.max_length = max_length or template.max_length
        self.longest = 0

    def render(self, example: Example) -> list[str]:
        """[prompt, target] and any rejected side, as text. Raises LeftOut for an unfit example."""
        for earlier in example.targets[:-1]:
            self._texts(example, earlier, [example.trajectory.turns[earlier]])
        replies = list(filter(None, (example.target, example.rejected)))
        prompt, *completions = self._texts(example, example.targets[-1], replies)
        if len(set(completions)) < len(replies):
            raise LeftOut("sides_render_alike", "the chat template hides what differs between them")
        longest = self.longest
        for completion in completions:
            length = len(self.template.tokens(prompt + completion))
            if self.max_length and length > self.max_length:
                raise LeftOut(
                    "too_long", f"{length:,} tokens, over the {self.max_length:,} allowed"
                )
            if self._merges(prompt[-_SEAM:], completion[:_SEAM]):
                example.losses.add(_TOKEN_SPANS)
            longest = max(longest, length)
        self.longest = longest
        # Trainers add these two tokens to plain text, unless it already ends with the second.
        return [prompt.removeprefix(self.template.implicit_bos), *map(self._ended, completions)]

    def tokenize(self, example: Example) -> tuple[list[int], list[int]]:
        """(ids, labels). Each target must stand in the row just as the model would write it."""
        ids: list[int] = []
        labels: list[int] = []
        for turn in example.targets:
            prompt, completion = self._texts(example, turn, [example.trajectory.turns[turn]])
            so_far = self.template.tokens(prompt + self._ended(completion))
            if so_far[: len(ids)] != ids:
                raise LeftOut(
                    "mis_masked",
                    f"the chat template rewrites earlier turns by turn {turn}; leave out --whole",
                )
            given = self.template.tokens(prompt)
            start = next((n for n, id in enumerate(given) if so_far[n : n + 1] != [id]), len(given))
            if start < len(given):
                example.losses.add(_TOKEN_SPANS)
            ids, labels = so_far, labels + [_NO_LOSS] * (start - len(labels)) + so_far[start:]
        return ids, labels

    def _ended(self, completion: str) -> str:
        """Without the white space that a template puts after the end of a turn."""
        ended = completion.rstrip()
        return ended if ended.endswith(self.template.eos) else completion

    def _merges(self, left: str, right: str) -> bool:
        alone = self.template.tokens(left)
        return self.template.tokens(left + right)[: len(alone)] != alone

    def _texts(self, example: Example, turn: int, replies: list[Turn]) -> list[str]:
        messages, tools = example.trajectory.messages(turn), example.trajectory.tools
        options = example.template_options
        prompt = self.template.render(messages, tools, **options, add_generation_prompt=True)
        if not all(tool["function"]["name"] in prompt for tool in tools):
            raise BadInput(f"The chat template does not print the tool list. {_ANOTHER}")
        texts = [prompt]
        for reply in replies:
            whole = self.template.render([*messages, reply.message()], tools, **options)
            if not whole.startswith(prompt):
                raise _mis_masked(prompt, whole)
            texts.append(whole[len(prompt) :])
            example.losses.update(_missing_from(texts[-1], reply))
        return texts


def _mis_masked(prompt: str, whole: str) -> LeftOut:
    start = max(len(commonprefix([prompt, whole])) - 20, 0)  # noqa: RUF071
    alone, within = prompt[start : start + 80], whole[start : start + 80]
    return LeftOut(
        "mis_masked",
        f"the prompt has {alone!r} where the whole text has {within!r}, so the loss would start in"
        f" the wrong place{'; try --no-reasoning' if 'think>' in alone + within else ''}",
    )


def _missing_from(completion: str, reply: Turn) -> list[str]:
    def shown(text: str) -> bool:
        text = text.strip()
        return text in completion or json.dumps(text, ensure_ascii=False)[1:-1] in completion

    names = [call.name for call in reply.calls]
    if names and not any(name in completion for name in names):
        raise BadInput(f"The chat template does not print tool calls. {_ANOTHER}")
    if any(completion.count(name) < names.count(name) for name in names):
        raise LeftOut("template_drops_calls", "the chat template prints only some of its calls")
    parts = {"template_drops_text": reply.content, "template_drops_reasoning": reply.reasoning}
    return [loss for loss, text in parts.items() if not shown(text)]
