"""Strategies for the text and data that users, models and tools come up with."""

import copy

from hypothesis import strategies as st

TRICKY = (
    *("</tool_call>", "<tool_call>", "<think>", "</think>", "<|im_end|>", "</tool_response>"),
    *("{{ x }}", "{%", '{"a": 1}', "null", "\u2028", "\x00", "\x1b[2J", "\r\n", "\\", '"', "退款"),
)
text = st.lists(st.sampled_from(TRICKY) | st.text(max_size=8), max_size=4).map("".join)
data = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**70), 2**70)
    | st.floats(allow_nan=False, allow_infinity=False)
    | text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
    max_leaves=6,
)


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from _places(value[key])


@st.composite
def damaged(draw, original):
    """A copy with up to three of its parts removed, replaced, or swapped for another part."""
    value = copy.deepcopy(original)
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(value))):
            break
        anywhere = st.integers(0, len(places) - 1).map(places.__getitem__)
        (holder, key), (other, other_key) = draw(anywhere), draw(anywhere)
        match draw(st.integers(0, 2)):
            case 0:
                del holder[key]
            case 1:
                holder[key] = draw(data)
            case 2:
                holder[key] = copy.deepcopy(other[other_key])
    return value
