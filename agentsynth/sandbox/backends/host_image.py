"""A base image made of this machine's Python and everyday programs, for use without a registry."""

import contextlib
import io
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

PROGRAMS = """
    awk base64 basename bash cat chmod chown cmp comm cp cut date dd df diff dirname du echo env
    expr false find git grep gunzip gzip head id kill ln localedef ls md5sum mkdir mkfifo mktemp
    mv nl nohup od paste patch printf ps pwd readlink realpath rev rm rmdir sed seq setsid sh
    sha256sum shuf sleep sort split stat tac tail tar tee test timeout touch tr true truncate
    uname uniq wc which whoami xargs yes
""".split()
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SETTINGS = f"ENV PATH={SYSTEM_PATH}"
_NOT_NEEDED = re.compile(
    r"(site|dist)-packages|^(test|idlelib|tkinter|ensurepip|lib2to3|config-.*)$|\.opt-\d|_tkinter"
)


@contextlib.contextmanager
def archive() -> Iterator[IO[bytes]]:
    """A root file system as a tar file. It holds programs and libraries, and no settings."""
    files = _programs() | _python()
    files |= _libraries([*files.values()])
    with tempfile.TemporaryFile() as stream:
        with tarfile.open(fileobj=stream, mode="w", dereference=True) as tar:
            folders = {str(folder) for name in files for folder in Path(name).parents} - {"."}
            for folder in sorted(folders | {"bin", "etc", "root", "tmp"}):
                _add(tar, folder, type=tarfile.DIRTYPE, mode=0o1777 if folder == "tmp" else 0o755)
            for name, source in files.items():
                entry = tar.gettarinfo(source, name)
                entry.uid, entry.gid, entry.mode = 0, 0, 0o755
                with source.open("rb") as content:
                    tar.addfile(entry, content)
            for name, target in _links().items():
                _add(tar, name, type=tarfile.SYMTYPE, linkname=target)
            _add(tar, "etc/passwd", b"root:x:0:0::/root:/bin/sh\n")
            _add(tar, "etc/group", b"root:x:0:\n")
            _add(tar, "etc/hosts", b"127.0.0.1 localhost\n")
        stream.seek(0)
        yield stream


def _add(tar: tarfile.TarFile, name: str, content: bytes = b"", **attributes: object) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    for attribute, value in attributes.items():
        setattr(entry, attribute, value)
    tar.addfile(entry, io.BytesIO(content))


def _links() -> dict[str, str]:
    shells = {f"bin/{name}": f"/usr/bin/{name}" for name in ("sh", "bash")}
    git = {f"usr/bin/git-{name}-pack": "git" for name in ("upload", "receive")}
    return shells | git | {"usr/local/bin/python": "python3"}


def _programs() -> dict[str, Path]:
    found = {name: shutil.which(name, path=SYSTEM_PATH) for name in PROGRAMS}
    files = {f"usr/bin/{name}": Path(path) for name, path in found.items() if path}
    # Without these, git warns at each `init`, and programs mangle text that is not ASCII.
    for folder in ("/usr/share/git-core/templates", "/usr/lib/locale/C.utf8"):
        files |= {str(path)[1:]: path for path in Path(folder).rglob("*") if path.is_file()}
    return files


def base_python() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def _python() -> dict[str, Path]:
    library = Path(sysconfig.get_path("stdlib"))
    files = {"usr/local/bin/python3": base_python()}
    folders = [library]
    while folders:
        for path in folders.pop().iterdir():
            if _NOT_NEEDED.search(path.name) or path.name.startswith("sitecustomize"):
                continue
            if path.is_dir():
                folders.append(path)
            elif path.is_file():
                files[f"usr/local/{sys.platlibdir}/{path.relative_to(library.parent)}"] = path
    return files


def _libraries(files: list[Path]) -> dict[str, Path]:
    binaries = [str(path) for path in files if path.suffix not in (".py", ".pyc", ".txt")]
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    named = dict(re.findall(r"^\s+([^/\s]+) => (/\S+)", listing, re.MULTILINE))
    loaders = re.findall(r"^\s+(/\S+) ", listing, re.MULTILINE)
    # The loader always searches beside the C library, so all of them go there.
    home = next(Path(path).parent for name, path in named.items() if name.startswith("libc."))
    beside_libc = {f"{str(home)[1:]}/{name}": Path(path) for name, path in named.items()}
    return beside_libc | {loader[1:]: Path(loader) for loader in loaders}
