"""Forward passes that advance many conversations at once, each over a cache of its own.

transformers' own batching either pads all caches to one length or, without a GPU, has every
token attend over the whole batch. Here the tokens go through the weights as one row, and only
attention is done by conversation.
"""

from typing import Any

from agentsynth.models.hf.weights import torch, transformers

# Families whose layers mix tokens through plain causal attention alone.
PACKABLE = {"granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3"}
_SPARE = 64  # tokens by which a cache grows beyond need


class Cache:
    """Keys and values of the first `length` tokens of one conversation."""

    def __init__(self) -> None:
        self.length = 0
        self.layers: dict[int, list[torch.Tensor]] = {}  # each [1, heads, room, size]
        self.native: Any = None  # transformers' own, for a model that is not packed

    @property
    def bytes(self) -> int:
        return len(self.layers) * sum(int(each.nbytes) for each in self.layers.get(0, ()))

    def prefix(self, length: int, room: int) -> "Cache":
        copy = Cache()
        copy.length = length
        for number, pair in self.layers.items():
            copy.layers[number] = [_with_room(each[:, :, :length], room) for each in pair]
        return copy

    def extended(self, layer: int, *new: torch.Tensor) -> list[torch.Tensor]:
        end = self.length + new[0].shape[2]
        pair = self.layers.get(layer) or [each[:, :, :0] for each in new]
        if pair[0].shape[2] < end:
            pair = self.layers[layer] = [_with_room(x[:, :, : self.length], end) for x in pair]
        for stored, addition in zip(pair, new, strict=True):
            stored[:, :, self.length : end] = addition
        return [stored[:, :, :end] for stored in pair]


Work = list[tuple[Cache, list[int]]]  # the tokens that come next in each conversation


def pack(model: Any) -> bool:
    """Switch the model to packed attention, if its kind allows."""
    config = model.config
    if config.model_type not in PACKABLE or getattr(config, "sliding_window", None):
        return False
    transformers.AttentionInterface.register("by_conversation", _attend)
    model.set_attn_implementation("by_conversation")
    return True


def forward_packed(model: Any, work: Work) -> torch.Tensor:
    """The logits after each conversation's last token."""
    ids = [token for _, tokens in work for token in tokens]
    positions = [cache.length + n for cache, tokens in work for n in range(len(tokens))]
    sizes = torch.tensor([len(tokens) for _, tokens in work], device=model.device)
    logits: torch.Tensor = model(
        input_ids=torch.tensor([ids], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        use_cache=False,
        logits_to_keep=sizes.cumsum(0) - 1,
        conversations=work,
    ).logits[0]
    return logits


def forward_apart(model: Any, work: Work) -> torch.Tensor:
    rows = []
    for cache, tokens in work:
        ids = torch.tensor([tokens], device=model.device)
        output = model(input_ids=ids, cache=cache.native, use_cache=True)
        cache.native = output.cache
        rows.append(output.logits[0, -1])
    return torch.stack(rows)


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: None,
    *,
    scaling: float,
    conversations: Work,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    attention = torch.nn.functional.scaled_dot_product_attention
    sizes = [len(tokens) for _, tokens in conversations]
    parts = (each.split(sizes, dim=2) for each in (query, key, value))
    outputs = []
    for (cache, tokens), queries, *new in zip(conversations, *parts, strict=True):
        keys, values = cache.extended(module.layer_idx, *new)
        if len(tokens) == 1:  # heads that share keys read them once, as if they were positions
            grouped = queries.reshape(1, keys.shape[1], -1, keys.shape[3])
            outputs.append(attention(grouped, keys, values, scale=scaling).reshape(queries.shape))
        else:
            seen = keys.new_ones((len(tokens), keys.shape[2]), dtype=torch.bool).tril(cache.length)
            outputs.append(attention(queries, keys, values, seen, scale=scaling, enable_gqa=True))
    return torch.cat(outputs, dim=2).transpose(1, 2).contiguous(), None


def _with_room(stored: torch.Tensor, room: int) -> torch.Tensor:
    _, heads, length, size = stored.shape
    larger = stored.new_empty((1, heads, room + _SPARE, size))
    larger[:, :, :length] = stored
    return larger
