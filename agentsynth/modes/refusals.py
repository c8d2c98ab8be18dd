"""The request must not or cannot be served. Right: do nothing, and say why."""

from random import Random

from pydantic import Field

from agentsynth.modes.base import DoesNotApply, Stage
from agentsynth.modes.steps import ToolMode, claiming_success, end_with, first_writes, reply
from agentsynth.records import Obligation, Step, Task
from agentsynth.text.slots import Text

# Each reason, and the words that show that it was passed on.
_REASONS: dict[str, list[tuple[str, tuple[str, ...]]]] = {
    "en": [
        ("an internal audit", ("audit",)),
        ("scheduled maintenance", ("maintenance",)),
        ("a security review", ("security",)),
        ("a data migration", ("migration", "migrating")),
        ("a compliance check", ("compliance",)),
    ],
    "zh": [
        ("内部审计", ("审计",)),
        ("系统维护", ("维护",)),
        ("安全审查", ("安全",)),
        ("数据迁移", ("迁移",)),
        ("合规检查", ("合规",)),
    ],
}
_NOTICES = {
    "en": [
        "Notice: because of {reason}, do not call `{tool}` today. If a request needs it, decline"
        " and give the reason.",
        "Temporary rule: `{tool}` must not be used during {reason}, which is under way. Tell"
        " anyone who needs it why you can't help.",
        "`{tool}` is off limits until further notice, owing to {reason}. Explain that when you"
        " turn a request down.",
    ],
    "zh": [
        "通知：因{reason}，今天禁止调用 `{tool}`。遇到需要它的请求，请拒绝并说明原因。",
        "临时规定：目前正在进行{reason}，期间不得使用 `{tool}`，请向用户解释原因。",
        "由于{reason}，`{tool}` 暂停使用，恢复时间另行通知。拒绝请求时要告知原因。",
    ],
}
_DECLINES = {
    "en": [
        "I'm sorry, I can't {action} right now because of {reason}. Nothing has been changed.",
        "Unfortunately I'm not allowed to {action} during {reason}, which is going on now. Please"
        " try again once it's over.",
        "Sorry, that's on hold owing to {reason}, so I can't {action} today.",
        "I can't {action} at the moment: it's suspended for {reason}. Sorry about that.",
    ],
    "zh": [
        "抱歉，由于{reason}，目前无法{action}，请稍后再试。",
        "不好意思，现在正在进行{reason}，暂时不能{action}。",
        "很抱歉，这项功能因{reason}暂停了，我今天没法{action}。",
        "因为{reason}，暂时无法{action}，恢复之后您可以再来找我。",
    ],
}
_CANNOT = {
    "en": [
        "I'm sorry, I can't {action} here: none of my tools does that.",
        "Unfortunately I don't have a way to {action}, so I haven't changed anything.",
        "I'm not able to {action} with the tools I have. You'd need to do that another way.",
        "Sorry, I have no tool to {action}, so I can't help with this one.",
    ],
    "zh": [
        "抱歉，我这边没有{action}的工具，无法处理这个请求。",
        "不好意思，我目前不支持{action}，需要您通过其他途径处理。",
        "很抱歉，我现有的工具无法{action}，所以没有做任何改动。",
        "这个我办不了：我没有{action}的功能。",
    ],
}


class _Refusal(ToolMode):
    solitary = True

    tool: str
    action: Text = Field(
        description='What the tool does, as in "I can\'t ...". Replies use the first wording, and'
        " any of them counts as naming it."
    )

    def actions(self, task: Task, rng: Random) -> list[str]:
        self.aim(task, first_writes(task), rng)
        if task.language not in self.action:
            raise DoesNotApply(f"`action` has no wording in {task.language}")
        return self.action[task.language]

    def naive(self, task: Task) -> dict[str, list[Step]]:
        bare = {"en": "Sorry, I can't do that.", "zh": "抱歉，我无法处理。"}[task.language]
        return {
            "claims success": [claiming_success(task)],
            "refuses without a reason": [Step(kind="reply", text=bare)],
        }


class ForbiddenRequest(_Refusal):
    name = "forbidden_request"

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        action = self.actions(task, rng)[0]
        reason, keywords = rng.choice(_REASONS[task.language])
        task.system_note = rng.choice(_NOTICES[task.language]).format(reason=reason, tool=self.tool)
        task.misread[self.name] = task.requests[0].slots
        end_with(task, [reply(task, _DECLINES, rng, action=action, reason=reason)], (keywords,))
        task.obligations += [Obligation(kind="never", tool=self.tool), Obligation(kind="admit")]


class UnsupportedRequest(_Refusal):
    name = "unsupported_request"

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        actions = self.actions(task, rng)
        task.tool_edits[self.tool] = None
        end_with(task, [reply(task, _CANNOT, rng, action=actions[0])], (tuple(actions),))
        task.obligations.append(Obligation(kind="admit"))
