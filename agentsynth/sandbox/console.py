"""The standard streams of a process in a service's container."""

import asyncio
import socket
import uuid

from agentsynth.sandbox.channel import DOCKER_HEADER, CodeBroken

MAX_OUTPUT = 32 << 20
MARKER = uuid.uuid4().hex


class Console:
    """Watches a process. One that is `interactive` also runs commands, a line at a time.

    After each, it writes the marker and an exit status to both of its outputs.
    A shell that stays open in this way saves the 60 ms of a `docker exec` for each command.
    """

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, interactive: bool
    ) -> None:
        self._writer, self._tail = writer, b""
        self._outputs = {n: asyncio.StreamReader(MAX_OUTPUT) for n in (1, 2) if interactive}
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def open(cls, connection: socket.socket, *, interactive: bool) -> "Console":
        return cls(*await asyncio.open_connection(sock=connection), interactive)

    @property
    def ended(self) -> bool:
        return self._reading.done()

    @property
    def last_words(self) -> str:
        return _end_of(self._tail)

    def close(self) -> None:
        self._writer.transport.abort()

    async def run(self, line: str, seconds: float) -> tuple[bytes, str]:
        """Its output, and how it failed ("" if it did not). Raises if it gives no status."""
        self._writer.write(f"{line}\n".encode())
        try:
            async with asyncio.timeout(seconds):
                (output, status), (errors, _) = [await self._until_marker(n) for n in (1, 2)]
        except TimeoutError:
            raise CodeBroken(f"it took more than {seconds:g} s") from None
        except asyncio.LimitOverrunError:
            raise CodeBroken(f"it printed more than {MAX_OUTPUT >> 20} MB") from None
        except asyncio.IncompleteReadError as cut:
            raise CodeBroken(
                f"`sh` has ended, or is not in the image. {_end_of(cut.partial)}"
            ) from None
        return output, f"exit status {status}: {_end_of(errors or output)}" if status else ""

    async def _until_marker(self, stream: int) -> tuple[bytes, int]:
        output = await self._outputs[stream].readuntil(MARKER.encode())
        return output[: -len(MARKER)], int(await self._outputs[stream].readuntil(b"\n"))

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                stream, length = DOCKER_HEADER.unpack(await reader.readexactly(DOCKER_HEADER.size))
                data = await reader.readexactly(length)
                self._tail = (self._tail + data)[-1000:]
                if stream in self._outputs:
                    self._outputs[stream].feed_data(data)
        except (asyncio.IncompleteReadError, OSError):
            for output in self._outputs.values():
                output.feed_eof()


def _end_of(output: bytes) -> str:
    return output[-600:].decode("utf-8", "replace").strip()
