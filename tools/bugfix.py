"""Reading, editing and running a small Python project."""

import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

# A limit on elapsed time would stop right code on a busy machine.
CPU_SECONDS = 10


def _file(path: str) -> Path:
    file = Path(path).resolve()
    if not (file.is_relative_to(Path.cwd()) and file.is_file()):
        raise LookupError(f"the project has no file {path}")
    return file


def _python(*arguments: str) -> str:
    # -B: cached bytecode would hide an edit that keeps the file's size, within the same second.
    done = subprocess.run(
        [sys.executable, "-B", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS)),
    )
    if done.returncode == -signal.SIGKILL:
        raise RuntimeError(f"stopped after {CPU_SECONDS} s of work, or out of memory")
    return done.stdout.decode(errors="replace") or "(no output)"


def list_files() -> list[str]:
    """List the project's files."""
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def search_code(text: str) -> str:
    """Find the lines that contain a text, in all Python files."""
    found = [
        f"{path}:{number}: {line}"
        for path in sorted(Path().rglob("*.py"))
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if text in line
    ]
    return "\n".join(found) or "No line contains that."


def read_file(path: str) -> str:
    """Show a file's text."""
    return _file(path).read_text()


def edit_file(path: str, old: str, new: str) -> str:
    """Replace a piece of a file's text.

    Args:
        old: The exact text to replace. It must occur once.
    """
    file = _file(path)
    text = file.read_text()
    if (count := text.count(old)) != 1:
        raise ValueError(f"the old text occurs {count} times in {path}, and must occur once")
    file.write_text(text.replace(old, new))
    return f"Edited {path}."


def run_tests() -> str:
    """Run the project's tests, and show the failures."""
    # Without the time taken, the same code always gives the same result.
    return re.sub(r"(Ran \d+ tests?) in \S+", r"\1", _python("-m", "unittest", "--quiet"))


def run_python(code: str) -> str:
    """Run Python code in the project's folder, and show what it prints."""
    return _python("-c", code)
