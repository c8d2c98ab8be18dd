"""A disk that fills up, at any point, is named as the cause and damages nothing."""

import subprocess
from contextlib import suppress

import pytest
from click.testing import CliRunner

from agentsynth.cli import main
from agentsynth.errors import InfrastructureError
from agentsynth.progress import Progress
from tests.simulate import rig


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self, leaving=0):
        self.empty()
        with (self.folder / "ballast").open("wb", buffering=0) as file:
            with suppress(OSError):
                while file.write(bytes(1 << 20)):
                    pass
            file.truncate(file.tell() - leaving)

    def empty(self):
        (self.folder / "ballast").unlink(missing_ok=True)


@pytest.fixture
def disk(tmp_path, needs_root):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", tmp_path], check=True)
    yield Disk(tmp_path)
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


class FillsAt(Progress):
    def __init__(self, label, disk, leaving):
        self._label, self._disk, self._leaving = label, disk, leaving

    def start(self, label, total=None):
        if label.startswith(self._label):
            self._disk.fill(self._leaving)


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if "run.db" not in file.name}


def test_from_the_first_byte_to_the_last(path, clerk, unbroken, disk):
    out = disk.folder / "run"
    for kilobytes in (0, 8, 40, 100, 200, 300, 500):
        disk.fill(kilobytes << 10)
        with pytest.raises(InfrastructureError, match="Check free space"):
            rig.play(path, clerk.endpoint(), out)
    for label, kilobytes in (("Playing", 150), ("Writing", 0), ("Writing", 60), ("Gating", 0)):
        disk.empty()
        with pytest.raises(InfrastructureError, match="Check free space"):
            rig.play(path, clerk.endpoint(), out, progress=FillsAt(label, disk, kilobytes << 10))
        assert not (out / "samples.jsonl").exists() and not (out / "rejected.jsonl").exists()
    disk.empty()
    rig.play(path, clerk.endpoint(), out)
    assert rig.result(out) == unbroken
    assert [file.name for file in out.glob(".*")] == [".lock"]


@pytest.mark.parametrize("format", ["trl", "parquet"])
def test_an_earlier_gating_and_export_stay_whole(path, clerk, disk, format):
    out, export = disk.folder / "run", disk.folder / "export"
    rig.play(path, clerk.endpoint(), out, tasks=6)
    exporting = ["export", str(out), f"--format={format}", f"--out={export}"]
    assert CliRunner().invoke(main, exporting).exit_code == 0
    before = files(out), files(export)
    for command in (exporting, ["gate", str(out), "--skip=dedup", "--skip=semantic"]):
        for kilobytes in (0, 36):  # the second lets the database open
            disk.fill(kilobytes << 10)
            done = CliRunner().invoke(main, command)
            assert done.exit_code == 3 and "space" in done.stderr, done.output
            assert (files(out), files(export)) == before
