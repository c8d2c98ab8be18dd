"""The program that runs inside every sandbox, whatever the backend.

It is sent over the sandbox's standard input, so it may use only the standard library of
Python 3.9 and relative imports. MODULES lists its files in import order.
"""

MODULES = (
    "frames",
    "clock",
    "guarded",
    "rows",
    "sqlite_state",
    "json_state",
    "files",
    "commands",
    "mcp",
    "web",
    "world",
    "hooks",
    "episode",
    "confinement",
    "supervisor",
)
