"""A second Docker engine, which a test may kill. It has nothing in common with the machine's."""

import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import docker

from agentsynth.progress import SILENT
from agentsynth.sandbox.backends.images import image_for
from tests import till
from tests.simulate.rig import wait_until


class PrivateEngine:
    def __enter__(self):
        self._folder = folder = Path(tempfile.mkdtemp())  # short, as sockets' paths must be
        self.address = f"unix://{folder}/docker.sock"
        (folder / "daemon.json").write_text("{}")
        (folder / "containerd.toml").write_text(
            'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n'
            f'root = "{folder}/containerd"\nstate = "{folder}/state"\n'
            f'[grpc]\naddress = "{folder}/containerd.sock"\n'
        )
        self._processes = []
        try:
            self._launch("containerd", f"--config={folder}/containerd.toml")
            self.start()
            self._copy_the_image()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self._processes[-1].poll() is not None:
            self.start()  # to end the containers that the killed one left
        for process in reversed(self._processes):
            process.terminate()
            process.wait()
        # An engine mounts its folder on itself, and a killed one leaves that behind.
        subprocess.run(["umount", "--lazy", self._folder / "data"], capture_output=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def start(self):
        folder = self._folder
        self._launch(
            *("dockerd", f"--host={self.address}", f"--config-file={folder}/daemon.json"),
            *(f"--data-root={folder}/data", f"--exec-root={folder}/exec"),
            *(f"--pidfile={folder}/pid", f"--containerd={folder}/containerd.sock"),
            *("--iptables=false", "--ip-forward=false", "--ip-masq=false", "--bridge=none"),
        )
        wait_until(self._answers)

    def kill(self):
        self._processes[-1].kill()
        self._processes[-1].wait()

    def _launch(self, *command):
        # In a network of its own: an engine without a bridge would remove the machine's docker0.
        with (self._folder / "log").open("a") as log:
            process = subprocess.Popen(["unshare", "--net", *command], stdout=log, stderr=log)
        self._processes.append(process)

    def _answers(self):
        assert self._processes[-1].poll() is None, (self._folder / "log").read_text()
        try:
            docker.DockerClient(self.address).close()
        except docker.errors.DockerException:
            return False
        return True

    def _copy_the_image(self):
        with closing(docker.from_env()) as usual, closing(docker.DockerClient(self.address)) as own:
            name = image_for(usual, till.ROOT / "sandboxes/python", SILENT)
            own.images.load(usual.api.get_image(name))
