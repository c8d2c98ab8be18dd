"""Generation in one thread: requests join and leave the batch at every token."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from agentsynth.models.endpoint import Endpoint
from agentsynth.models.hf.attention import Cache, forward_apart, forward_packed, pack
from agentsynth.models.hf.weights import context_length, load_model, load_tokenizer, torch
from agentsynth.models.replies import ModelDown

CACHE_BYTES = 4 * 2**30  # a request starts only while half is free, as those running will grow
PROMPT_TOKENS_PER_STEP = 512
_MOST_RUNNING = 64
_MOST_KEPT = 128


@dataclass(eq=False)
class Request:
    tokens: list[int]  # the prompt, to which the answer is added
    choose: Callable[[list[int], torch.Tensor], int]
    finish_reason: Callable[[list[int]], str | None]
    finished: Future[str] = field(default_factory=Future)
    cache: Cache = field(default_factory=Cache)


class Engine:
    def __init__(self, endpoint: Endpoint) -> None:
        self.tokenizer, self.model = load_tokenizer(endpoint.source), load_model(endpoint.source)
        self.context = context_length(self.model)
        self._name, self._packed = endpoint.model, pack(self.model)
        self._waiting: deque[Request] = deque()
        self._running: list[Request] = []
        self._kept: list[Request] = []  # finished, for their prefixes; the oldest first
        self._wake, self._closed = threading.Event(), False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def submit(self, request: Request) -> None:
        self._waiting.append(request)
        self._wake.set()

    def close(self) -> None:
        """Frees the memory even if a client is still referred to, as a trainer may need it."""
        self._closed = True
        self._wake.set()
        self._thread.join()
        on_gpu = self.model.device.type == "cuda"
        del self.model, self._running, self._kept
        if on_gpu:
            torch.cuda.empty_cache()

    def _serve(self) -> None:
        while not self._closed:
            if not (self._waiting or self._running):
                self._wake.wait()
                self._wake.clear()
                continue
            try:
                with torch.inference_mode():
                    self._admit()
                    self._make_room()
                    self._step()
            except Exception as error:  # out of memory, mostly; nobody may be left waiting
                cause = str(error).partition("\n")[0]
                for request in self._running:
                    with suppress(InvalidStateError):
                        request.finished.set_exception(ModelDown(f"{self._name} failed: {cause}"))
                self._running, self._kept = [], []

    def _admit(self) -> None:
        """One prompt is read at a time, so that the next can start from what they share."""
        if not self._waiting or len(self._running) >= (_MOST_RUNNING if self._packed else 1):
            return
        if any(len(each.tokens) - each.cache.length > 1 for each in self._running):
            return
        if _bytes(self._running) > CACHE_BYTES / 2:
            return
        request, others = self._waiting.popleft(), [*self._running, *self._kept]
        self._running.append(request)
        # The last token is always computed, for its logits.
        prompt = np.array(request.tokens[:-1])
        if shared := [_shared_length(prompt, each) for each in others]:
            donor = others[int(np.argmax(shared))]
            request.cache = donor.cache.prefix(max(shared), len(request.tokens))
            if donor in self._kept and max(shared) == donor.cache.length:
                self._kept.remove(donor)

    def _make_room(self) -> None:
        """Old prefixes go first. Then the newest requests wait, to be read again later."""
        excess = _bytes(self._running + self._kept) - CACHE_BYTES
        while self._kept and (excess > 0 or len(self._kept) > _MOST_KEPT):
            excess -= self._kept.pop(0).cache.bytes
        while excess > 0 and len(self._running) > 1:
            request = self._running.pop()
            excess -= request.cache.bytes
            request.cache = Cache()
            self._waiting.appendleft(request)

    def _step(self) -> None:
        work = [
            (each.cache, each.tokens[each.cache.length :][:PROMPT_TOKENS_PER_STEP])
            for each in self._running
        ]
        logits = (forward_packed if self._packed else forward_apart)(self.model, work)
        for request, (cache, tokens), row in zip(self._running, work, logits, strict=True):
            cache.length += len(tokens)
            if cache.length < len(request.tokens):
                continue
            request.tokens.append(request.choose(request.tokens, row.float()))
            if reason := request.finish_reason(request.tokens):
                self._kept += [request] if self._packed else []
                with suppress(InvalidStateError):  # cancelled
                    request.finished.set_result(reason)
        self._running = [each for each in self._running if not each.finished.done()]


def _bytes(requests: list[Request]) -> int:
    return sum(each.cache.bytes for each in requests)


def _shared_length(prompt: np.ndarray, other: Request) -> int:
    length = min(len(prompt), other.cache.length)
    return int(np.argmin(np.append(prompt[:length] == other.tokens[:length], False)))
