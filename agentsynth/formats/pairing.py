"""Matching each tool result to its call, and giving every call an id of its own."""

import re
from itertools import count

from agentsynth.formats.log import BadRecord
from agentsynth.records import Call, Turn

# Only what plainly reports a failure: `{"error": null}` and "Errors: 0" do not.
_PLAIN_ERROR = re.compile(
    r"""\s*(?:
        (?:\w*Error|ERROR|error|Exception)\s*: | Error\ (?:executing|calling|while)\b | 错误[:：]
      | Traceback\ \(most\ recent\ call\ last\)
      | \{\s*["']error["']\s*:\s*(?:[Tt]rue|"[^"]|'[^']|\{\s*["'])
      | \{\s*["']status["']\s*:\s*["']error["']
      | \{\s*["'](?:success|ok)["']\s*:\s*[Ff]alse
    )""",
    re.VERBOSE,
)


def pair_results(turns: list[Turn]) -> list[Turn]:
    """The turns, with results in the order of their calls, as templates that print no ids need.

    Logs reuse ids and omit them, so a result is looked for only among the calls just before it.
    """
    paired: list[Turn] = []
    calls: tuple[Call, ...] = ()
    results: dict[int, Turn] = {}
    taken: set[str] = set()

    def close_round() -> None:
        for index, call in enumerate(calls):
            if not call.id or call.id in taken:
                fresh = (f"call{number:05}" for number in count(len(taken)))
                call.id = next(name for name in fresh if name not in taken)
            taken.add(call.id)
            if result := results.pop(index, None):
                result.call_id, result.name = call.id, call.name
                result.error = result.error or bool(_PLAIN_ERROR.match(result.content))
                paired.append(result)

    for position, turn in enumerate(turns):
        if turn.role == "tool":
            waiting = {index: call for index, call in enumerate(calls) if index not in results}
            results[_answered(turn, waiting, position)] = turn
        else:
            close_round()
            paired.append(turn)
            calls = turn.calls
    close_round()
    return paired


def _answered(result: Turn, waiting: dict[int, Call], position: int) -> int:
    for index, call in waiting.items():
        same_id = call.id == result.call_id
        if (same_id or not (call.id and result.call_id)) and result.name in ("", call.name):
            return index
    for index, call in waiting.items():
        if call.id and call.id == result.call_id:
            return index
    raise BadRecord(
        "result_without_call",
        f"message {position} is a result that answers no call before it: {result.content!r:.80}",
    )
