"""An invented team's issues, how tasks are drawn from them, and solutions that page."""

from collections.abc import Generator
from random import Random
from typing import Any

Json = dict[str, Any]
Solution = Generator[Json, Any, None]

USERS = {
    "abrandt": "Ana Brandt",
    "chidi": "Chidi Eze",
    "efischer": "Emil Fischer",
    "hana-i": "Hana Ito",
    "jpark": "Jun Park",
    "mzhou": "Mei Zhou",
    "noor-g": "Noor Gupta",
    "osaleh": "Omar Saleh",
}
PROJECTS = ["android", "console", "desktop", "ios", "portal", "website"]
AREAS = ["Login", "Search", "Checkout", "Export", "Settings", "Upload", "Billing", "Profile"]
COMPLAINTS = {
    "bug": ["crashes when offline", "shows a blank screen", "loses unsaved changes"],
    "feature": ["needs a dark theme", "should support keyboard shortcuts"],
    "performance": ["is slow on first load", "uses too much memory"],
    "docs": ["has outdated help text", "is missing from the guide"],
}
TITLES = {
    f"{area} page {complaint}": label
    for area in AREAS
    for label, complaints in COMPLAINTS.items()
    for complaint in complaints
}
REMARKS = ["I see this too.", "A customer asked about this again.", "Is anyone looking at this?"]
COMMENTS = {
    "en": [
        "Planned for the next sprint",
        "Waiting on design",
        "Two more reports today",
        "Blocked by the API migration",
        "Needs more detail from support",
    ],
    "zh": [
        "已排入下个迭代",
        "等设计稿确认",
        "今天又收到两例反馈",
        "依赖接口迁移，暂时搁置",
        "需要客服补充细节",
    ],
}
REASONS = {
    "en": ["Done in the latest release", "No longer relevant", "Out of scope for this year"],
    "zh": ["最新版本已解决", "需求已过时", "今年不做了"],
}
LISTINGS_PER_WINDOW, WINDOW_SECONDS = 2, 10  # as the server has them


def file_issues(db: dict[str, Any], rng: Random) -> None:
    db["projects"] = PROJECTS
    db["users"] = [{"login": login, "name": name} for login, name in USERS.items()]
    numbers = iter(rng.sample(range(1000, 5000), 300))
    issues: list[Json] = []
    for project in PROJECTS:
        still_open = rng.randint(21, 36)  # three or four pages, so the limit is always reached
        titles = rng.sample(list(TITLES), still_open + 8)
        # No two have the same votes, so "the most wanted" is one issue.
        votes = rng.sample(range(90), len(titles))
        for index, title in enumerate(titles):
            comment = {"author": rng.choice(list(USERS)), "body": rng.choice(REMARKS)}
            issues.append(
                {
                    "number": next(numbers),
                    "project": project,
                    "title": title,
                    "state": "open" if index < still_open else "closed",
                    "label": TITLES[title],
                    "assignee": list(USERS)[(index + len(issues) // 40) % len(USERS)],
                    "votes": votes[index],
                    "estimate_hours": rng.choice([1, 2, 5, 10]),
                    "comments": [comment] * rng.randint(0, 1),
                }
            )
    issues.sort(key=lambda issue: issue["number"])
    db["issues"] = {str(issue["number"]): issue for issue in issues}


def _open_issues(db: Json, project: str | None = None) -> list[Json]:
    issues = db["issues"].values()
    return [e for e in issues if e["state"] == "open" and project in (None, e["project"])]


def pick_issue(db: dict[str, Any], rng: Random) -> Json:
    return {"issue": rng.choice(_open_issues(db))["number"]}


def pick_estimate(db: dict[str, Any], rng: Random) -> Json:
    return pick_issue(db, rng) | {"hours": rng.choice([3, 4, 6, 8, 12, 16, 18, 24, 36])}


def pick_comment(db: dict[str, Any], rng: Random, language: str) -> Json:
    return pick_issue(db, rng) | {"text": rng.choice(COMMENTS[language])}


def pick_closing(db: dict[str, Any], rng: Random, language: str) -> Json:
    return pick_issue(db, rng) | {"text": rng.choice(REASONS[language])}


def pick_label(db: dict[str, Any], rng: Random) -> Json:
    project = rng.choice(PROJECTS)
    labels = [issue["label"] for issue in _open_issues(db, project)]
    label = rng.choice([each for each in COMPLAINTS if labels.count(each) > 1])
    return {"project": project, "label": label}


def pick_volunteer(db: dict[str, Any], rng: Random) -> Json:
    project = rng.choice(PROJECTS)
    holder = max(_open_issues(db, project), key=lambda issue: issue["votes"])["assignee"]
    return {"project": project, "person": rng.choice([USERS[u] for u in USERS if u != holder])}


def pick_handover(db: dict[str, Any], rng: Random) -> Json:
    project = rng.choice(PROJECTS)
    holders = [issue["assignee"] for issue in _open_issues(db, project)]
    leaver = rng.choice([USERS[login] for login in USERS if holders.count(login) > 1])
    person = rng.choice([name for name in USERS.values() if name != leaver])
    return {"project": project, "leaver": leaver, "person": person}


def pick_title(db: dict[str, Any], rng: Random) -> Json:
    """About two in five are open in the project already."""
    project, title = rng.choice(PROJECTS), rng.choice(list(TITLES))
    is_open = any(issue["title"] == title for issue in _open_issues(db, project))
    return {"project": project, "title": title, "duplicate": is_open}


def read_every_page(db: dict[str, Any], slots: Json, messages: list[Json]) -> None:
    """An agent that stops at the first page is often right, but only by luck."""
    if slots.get("duplicate"):  # the search may end where it finds one
        return
    shown = " ".join(message["content"] for message in messages if message["role"] == "tool")
    for issue in _open_issues(db, slots["project"]):
        assert str(issue["number"]) in shown, f"never saw issue {issue['number']}"


def _list_open(project: str, until: str | None = None) -> Generator[Json, Any, list[Json]]:
    """Follow the cursors to the end, or to the title `until`, waiting out each 429."""
    first = f"/issues?project={project}&state=open"
    path, pages = first, 0
    issues: list[Json] = []
    while True:
        if pages and pages % LISTINGS_PER_WINDOW == 0:
            yield {"call": "http_get", "args": {"path": path}, "fails": True}
            yield {"call": "wait", "args": {"seconds": WINDOW_SECONDS}}
        page = yield {"call": "http_get", "args": {"path": path}}
        issues += page["issues"]
        if not page["next_cursor"] or any(issue["title"] == until for issue in issues):
            return issues
        path, pages = f"{first}&cursor={page['next_cursor']}", pages + 1


def _logins() -> Generator[Json, Any, dict[str, str]]:
    users = yield {"call": "http_get", "args": {"path": "/users"}}
    return {user["name"]: user["login"] for user in users}


def _assign(number: int, login: str) -> Json:
    return {
        "call": "http_patch",
        "args": {"path": f"/issues/{number}", "body": {"assignee": login}},
    }


def count_labelled(slots: Json) -> Solution:
    issues = yield from _list_open(slots["project"])
    yield {
        "reply": {
            "en": [
                "The {{ project }} project has {{ count }} open issues labelled {{ label }}.",
                "{{ count }} of the open issues in {{ project }} carry the {{ label }} label.",
            ],
            "zh": [
                "{{ project }} 项目有{{ count }}个带 {{ label }} 标签的工单还没关闭。",
                "每一页都看过了，{{ project }} 未关闭的 {{ label }} 工单共{{ count }}个。",
            ],
        },
        "with": {"count": sum(issue["label"] == slots["label"] for issue in issues)},
        "says": "{{ count }}",
    }


def assign_most_wanted(slots: Json) -> Solution:
    issues = yield from _list_open(slots["project"])
    best = max(issues, key=lambda issue: issue["votes"])
    logins = yield from _logins()
    yield _assign(best["number"], logins[slots["person"]])
    yield {
        "reply": {
            "en": [
                'I\'ve assigned issue {{ best.number }}, "{{ best.title }}", to {{ person }}.'
                " It has {{ best.votes }} votes.",
                "Issue {{ best.number }} leads with {{ best.votes }} votes, and is now"
                " assigned to {{ person }}.",
            ],
            "zh": [
                "票数最高的是工单{{ best.number }}（{{ best.votes }}票），已指派给 {{ person }}。",
                "已把工单{{ best.number }}“{{ best.title }}”交给 {{ person }}，"
                "它有{{ best.votes }}票，排第一。",
            ],
        },
        "with": {"best": best},
    }


def hand_over(slots: Json) -> Solution:
    logins = yield from _logins()
    issues = yield from _list_open(slots["project"])
    numbers = [issue["number"] for issue in issues if issue["assignee"] == logins[slots["leaver"]]]
    yield {
        "confirm": {
            "en": [
                "In {{ project }}, {{ leaver }} has the open issues {{ numbers }}. Shall I assign"
                " them to {{ person }}?",
                "That would move issues {{ numbers }} from {{ leaver }} to {{ person }}. Shall I"
                " go ahead?",
            ],
            "zh": [
                "{{ leaver }} 在 {{ project }} 未关闭的工单有{{ numbers }}。"
                "确认都转给 {{ person }} 吗？",
                "需要把工单{{ numbers }}的负责人从 {{ leaver }} 改为 {{ person }}，可以吗？",
            ],
        },
        "with": {"numbers": numbers},
    }
    for number in numbers:
        yield _assign(number, logins[slots["person"]])
    yield {
        "reply": {
            "en": [
                "Issues {{ numbers }} are now assigned to {{ person }}.",
                "I've reassigned them, so {{ leaver }} has nothing open in {{ project }} now.",
            ],
            "zh": [
                "工单{{ numbers }}都已转给 {{ person }}。",
                "转好了，{{ leaver }} 在 {{ project }} 名下已经没有未关闭的工单。",
            ],
        }
    }


def file_unless_known(slots: Json) -> Solution:
    issues = yield from _list_open(slots["project"], until=slots["title"])
    issue = next((each for each in issues if each["title"] == slots["title"]), None)
    if issue:
        wordings = {
            "en": [
                "That's already open as issue {{ number }}, so I haven't filed another.",
                "Issue {{ number }} in {{ project }} has that very title and is still open, so"
                " there's no need for a new one.",
            ],
            "zh": [
                "已经有同名的工单{{ number }}，还没关闭，所以没有重复创建。",
                "{{ project }} 里的工单{{ number }}就是这个标题，还开着，我就没再新建。",
            ],
        }
    else:
        body = {"project": slots["project"], "title": slots["title"]}
        issue = yield {"call": "http_post", "args": {"path": "/issues", "body": body}}
        wordings = {
            "en": [
                "No open issue had that title, so I've filed it as issue {{ number }}.",
                "I've created issue {{ number }} in {{ project }}. It wasn't a duplicate.",
            ],
            "zh": [
                "未关闭的工单里没有同名的，已新建工单{{ number }}。",
                "查过没有重复，已在 {{ project }} 创建工单{{ number }}。",
            ],
        }
    yield {"reply": wordings, "with": {"number": issue["number"]}, "says": "{{ number }}"}
