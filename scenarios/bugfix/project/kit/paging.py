"""Splitting lists into pages."""


def page_count(total: int, size: int) -> int:
    """How many pages `total` items fill. A part of a page counts, and no items need no page."""
    return (total + size - 1) // size


def page_items(items: list[int], page: int, size: int) -> list[int]:
    """The items on a page. Pages are numbered from 1."""
    start = (page - 1) * size
    return items[start : start + size]


def has_next_page(total: int, page: int, size: int) -> bool:
    """Whether another page follows this one. Pages are numbered from 1."""
    return page < page_count(total, size)
