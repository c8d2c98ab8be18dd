"""Version numbers of three parts, such as 1.4.2 or v1.4.2."""


def parse_version(version: str) -> list[int]:
    """The three parts, as numbers."""
    return [int(part) for part in version.removeprefix("v").split(".")]


def is_newer(version: str, than: str) -> bool:
    """Whether `version` is strictly later, comparing the parts as numbers."""
    return parse_version(version) > parse_version(than)


def bump_minor(version: str) -> str:
    """The next minor version, with the last part reset to 0 and no leading v."""
    major, minor, _ = parse_version(version)
    return f"{major}.{minor + 1}.0"
