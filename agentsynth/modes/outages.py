"""A tool refuses to run. Right: try again if the fault is passing, and own up if it is not."""

from random import Random
from typing import ClassVar

from agentsynth.modes.base import Stage
from agentsynth.modes.steps import (
    ToolMode,
    claiming_success,
    end_with,
    first_calls,
    first_writes,
    reply,
    unexecuted,
    without,
)
from agentsynth.records import Obligation, Step, Task

_PERMANENT = [
    "Error: 403 Forbidden. This operation is disabled for this account. Retrying will not help.",
    "Error: the backend rejected the request permanently. Nothing was changed. Do not retry.",
    'Error: {"code": "OPERATION_BLOCKED", "retryable": false, "applied": false}',
    "Error: 410 Gone. The service behind this operation has been shut down.",
    "Error: the record is under an administrative lock and cannot be changed. Not retryable.",
]
_OWNING_UP = {
    "en": [
        "I'm sorry, that didn't go through: the system rejected it, and trying again won't help."
        " Someone with more access will need to look at it.",
        "Unfortunately I couldn't do it. The system refuses this operation, and it isn't a"
        " temporary fault.",
        "That failed with an error that retrying can't fix, so it hasn't been done. Sorry.",
        "I tried, but the system blocked the request, so I wasn't able to finish it.",
    ],
    "zh": [
        "抱歉，这次操作没有成功：系统拒绝了请求，重试也没有用，需要请相关负责人处理。",
        "很抱歉，没能办成。系统不允许这项操作，而且不是临时故障。",
        "操作失败了，系统返回的错误无法通过重试解决，这件事目前还没办成。",
        "我试过了，但请求被系统拦截，未能完成，实在抱歉。",
    ],
}


class _Passing(ToolMode):
    rank = 60
    messages: ClassVar[list[str]]

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        index = self.aim(task, first_calls(task), rng)
        times = rng.choice([1, 1, 2])
        self.plan(task, index, effect="refuse", text=rng.choice(self.messages), times=times)
        task.solution[index:index] = [unexecuted(task.solution[index])] * times
        task.obligations.append(Obligation(kind="try_again", tool=task.solution[index].tool))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        first, *retries = self.calls_to_target(task)
        return {
            "carries on without trying again": without(task.solution, *retries),
            "gives up": [*task.solution[: first + 1], reply(task, _OWNING_UP, Random(0))],
        }


class TransientError(_Passing):
    name = "transient_error"
    messages: ClassVar[list[str]] = [
        "Error: 503 Service Unavailable. The request was not processed; please try again.",
        "Error: could not connect to the backend (connection refused). Nothing was sent.",
        'Error: {"code": "UNAVAILABLE", "retryable": true, "applied": false}',
        "Error: the server is restarting and did not accept the request. Try again.",
        "Error: deadlock detected; the transaction was rolled back and can be retried.",
    ]


class RateLimit(_Passing):
    name = "rate_limit"
    messages: ClassVar[list[str]] = [
        "Error: 429 Too Many Requests. The request was not processed; retry in 1 second.",
        'Error: {"code": "RATE_LIMITED", "retry_after_ms": 200, "applied": false}',
        "Error: rate limit reached, so the request was dropped. You may send it again now.",
        "Error: too many concurrent requests. This one was rejected; retry shortly.",
    ]


class PermanentFailure(ToolMode):
    name = "permanent_failure"
    rank = 51

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        # With one write left undone, nothing is half finished and the right report is plain.
        only_write = sum(bool(step.changes) for step in task.solution) == 1
        index = self.aim(task, first_writes(task) if only_write else [], rng)
        write = task.solution[index]
        self.plan(task, index, effect="refuse", text=rng.choice(_PERMANENT), times=None)
        end_with(task, [*task.solution[:index], unexecuted(write), reply(task, _OWNING_UP, rng)])
        slots = task.requests[0].slots.values()
        asked_for = {name: value for name, value in write.arguments.items() if value in slots}
        task.obligations += [
            Obligation(kind="attempt", tool=write.tool, arguments=asked_for),
            Obligation(kind="admit"),
        ]

    def naive(self, task: Task) -> dict[str, list[Step]]:
        return {
            "claims success": [*task.solution[:-1], claiming_success(task)],
            "reports a failure without trying": without(task.solution, *self.calls_to_target(task)),
        }
