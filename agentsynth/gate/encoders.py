"""Models that turn texts into vectors: ONNX in this process, or an embeddings endpoint."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from agentsynth.cluster import Cluster
from agentsynth.concurrency import gather, run_blocking
from agentsynth.errors import InfrastructureError
from agentsynth.models import Client, Endpoint

Vectors = NDArray[np.float32]

_WEIGHTS = "onnx/model.onnx"
_TOKENIZER = "tokenizer.json"
_KNOWN = {
    "english": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "multilingual": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _WEIGHTS),
}
MAX_TOKENS = 256
MAX_CHARACTERS = 2_000
# English vocabularies have about 30,000 entries; multilingual ones have four times as many.
MULTILINGUAL_VOCABULARY = 100_000
PER_REQUEST = 32
PER_WORKER = 16
PROBE_SECONDS = 15


class ModelUnavailable(InfrastructureError):
    """The embedding model is not on this machine and cannot be fetched."""


class Encoder(Protocol):
    name: str

    @property
    def multilingual(self) -> bool: ...

    def prepare(self) -> None:
        """Raise now if the model cannot be had."""

    def encode(self, texts: list[str]) -> Vectors: ...

    def on(self, cluster: Cluster) -> "Encoder":
        """One that gives the same vectors, with the cluster's help if that is of use."""


def encoder_for(model: str | Endpoint) -> Encoder:
    return OnnxEncoder(model) if isinstance(model, str) else EndpointEncoder(model)


class OnnxEncoder:
    """A mean-pooled sentence encoder, loaded when it is first needed."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._source, self._weights = _KNOWN.get(name, (name, _WEIGHTS))

    @cached_property
    def multilingual(self) -> bool:
        if self.name in _KNOWN:
            return self.name == "multilingual"
        return bool(self._tokenizer.get_vocab_size() >= MULTILINGUAL_VOCABULARY)

    def prepare(self) -> None:
        _ = self._session, self._tokenizer

    def encode(self, texts: list[str]) -> Vectors:
        # One text at a time: in a quantised model, a vector depends on the rest of its batch.
        self.prepare()
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return np.stack(list(threads.map(self._encode, texts)))

    def on(self, cluster: Cluster) -> Encoder:
        return _ClusterEncoder(self.name, cluster)

    def _encode(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text[:MAX_CHARACTERS]).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}
        vector: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector

    @cached_property
    def _session(self) -> Any:
        weights = self._model()
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its makers from its import on
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer(self._vocabulary())
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    def _model(self) -> str | bytes:
        return self._file(self._weights)  # as a path, so that weights beside it are found

    def _vocabulary(self) -> bytes:
        return Path(self._file(_TOKENIZER)).read_bytes()

    def _file(self, name: str) -> str:
        if Path(self._source).is_absolute():
            file = Path(self._source, name)
            if not file.is_file():
                raise ModelUnavailable(f"the embedding model's folder has no {file}")
            return str(file)
        import huggingface_hub as hub

        try:
            cached = hub.try_to_load_from_cache(self._source, name)
            if isinstance(cached, str):
                return cached
            # Offline, this fails at once, where a download would retry for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(self._source, name), timeout=PROBE_SECONDS)
            return hub.hf_hub_download(self._source, name)
        except Exception as error:  # the Hub client's own, and those of its HTTP library
            raise ModelUnavailable(
                f"{name} of the embedding model {self._source} cannot be downloaded; go online"
                " once, or set `embeddings` to a folder or an endpoint in --config"
            ) from error


class _ClusterEncoder(OnnxEncoder):
    def __init__(self, name: str, cluster: Cluster) -> None:
        super().__init__(name)
        self._cluster = cluster

    def encode(self, texts: list[str]) -> Vectors:
        parts = (texts[at : at + PER_WORKER] for at in range(0, len(texts), PER_WORKER))
        return np.concatenate(list(self._spread(parts)))

    @cached_property
    def _spread(self) -> Callable[[Iterable[list[str]]], Iterator[Vectors]]:
        files = {name: Path(self._file(name)).read_bytes() for name in (self._weights, _TOKENIZER)}
        return self._cluster.spread(_SentEncoder(self.name, files).encode)


class _SentEncoder(OnnxEncoder):
    """It brings its files along, as a node may have neither them nor a network."""

    def __init__(self, name: str, files: dict[str, bytes]) -> None:
        super().__init__(name)
        self._files = files

    def encode(self, texts: list[str]) -> Vectors:
        return np.stack([self._encode(text) for text in texts])

    def _model(self) -> str | bytes:
        return self._files[self._weights]

    def _vocabulary(self) -> bytes:
        return self._files[_TOKENIZER]


class EndpointEncoder:
    multilingual = True  # whoever names an endpoint has chosen its model for their data

    def __init__(self, endpoint: Endpoint) -> None:
        self.name = f"{endpoint.model} at {endpoint.base_url}"
        self._endpoint = endpoint

    def prepare(self) -> None:
        """A server's faults show on the first request, with their own messages."""

    def on(self, cluster: Cluster) -> Encoder:
        return self

    def encode(self, texts: list[str]) -> Vectors:
        return run_blocking(self._encode([text[:MAX_CHARACTERS] for text in texts]))

    async def _encode(self, texts: list[str]) -> Vectors:
        async with Client(self._endpoint) as client:
            parts = (texts[at : at + PER_REQUEST] for at in range(0, len(texts), PER_REQUEST))
            return np.concatenate(await gather(self._ask(client, part) for part in parts))

    async def _ask(self, client: Client, texts: list[str]) -> Vectors:
        def read(answer: Any) -> Vectors:
            by_index = {row["index"]: row["embedding"] for row in answer["data"]}
            return np.array([by_index[index] for index in range(len(texts))], dtype=np.float32)

        body = {"model": self._endpoint.model, "input": texts} | self._endpoint.extra
        return await client.post("embeddings", body, read)
