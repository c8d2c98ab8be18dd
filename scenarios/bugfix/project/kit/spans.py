"""Half-open spans: (2, 5) holds 2, 3 and 4. No span is empty."""

Span = tuple[int, int]


def shared_length(one: Span, other: Span) -> int:
    """How many numbers are in both spans."""
    start = max(one[0], other[0])
    end = min(one[1], other[1])
    return max(end - start, 0)


def overlaps(one: Span, other: Span) -> bool:
    """Whether any number is in both spans."""
    return shared_length(one, other) > 0


def contains(span: Span, number: int) -> bool:
    """Whether the number is in the span."""
    return span[0] <= number < span[1]
