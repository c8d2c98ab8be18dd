"""Prices, in whole cents."""


def discounted(cents: int, percent: int) -> int:
    """The price after taking `percent` off, rounded down."""
    return cents * (100 - percent) // 100


def shipping_fee(cents: int) -> int:
    """499 cents, but free for a basket of 5000 cents or more."""
    return 0 if cents >= 5000 else 499


def split_evenly(cents: int, people: int) -> list[int]:
    """Shares that add up to the whole. The first people each pay one of the cents left over."""
    share, extra = divmod(cents, people)
    return [share + (index < extra) for index in range(people)]


def amount_due(cents: int, percent: int) -> int:
    """The discounted price plus shipping, which goes by the discounted price."""
    price = discounted(cents, percent)
    return price + shipping_fee(price)
