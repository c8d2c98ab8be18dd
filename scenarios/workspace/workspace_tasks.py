"""An invented operations repository with real history, and how tasks are drawn from it."""

import subprocess
import time
from pathlib import Path
from random import Random
from typing import Any

Slots = dict[str, Any]

SERVICES = ["auth", "billing", "catalog", "gateway", "mailer", "search"]
SETTINGS = {
    "timeout": [5, 10, 12, 15, 18, 24, 30, 45, 60, 90],
    "workers": [2, 4, 6, 8, 12, 16, 18, 24, 32],
    "pool_size": [6, 10, 12, 20, 24, 25, 40, 50, 64],
}
AUTHORS = ["Ana Brandt", "Chidi Eze", "Hana Ito", "Kemal Novak", "Mei Lin", "Omar Haddad"]
# None of them says which setting changed, so that the log alone does not give the answer.
SUBJECTS = ["Tune {}", "Adjust {} after the load test", "Update {} config", "Try new limits for {}"]
RUNBOOKS = {
    "backups": "Dump the database at 02:00, and keep fourteen days of dumps.",
    "failover": "Promote the replica, then point the gateway at it.",
    "oncall": "Acknowledge a page within ten minutes. Hand over on Mondays.",
    "rollback": "Deploy the previous tag, then tell the release channel.",
}
EVENTS = {
    "INFO": ["request served", "cache refreshed", "health check ok", "recovered from error"],
    "WARN": ["slow query", "retrying upstream", "queue is filling up"],
    "ERROR": ["upstream timed out", "connection refused", "pool exhausted"],
}
NOTES = {
    "en": [
        *("call the vendor", "rotate the keys", "deploy on Friday", "renew the certificate"),
        *("backup finished", "hello world", "check disk space", "do not restart", "needs review"),
    ],
    "zh": [
        "联系供应商",
        "轮换密钥",
        "周五上线",
        "证书该续期了",
        "备份完成",
        "检查磁盘",
        "请勿重启",
    ],
}


def _git(*arguments: str, feed: str = "") -> str:
    done = subprocess.run(["git", *arguments], input=feed.encode(), capture_output=True, check=True)
    return done.stdout.decode()


def _config(service: str, values: dict[str, Any]) -> dict[str, str | None]:
    # A comment between settings keeps git from seeing two changes as one conflict.
    text = (
        f"[{service}]\nport = {values['port']}\n\n# Seconds to wait for an upstream.\n"
        f"timeout = {values['timeout']}\n\n# Processes per host.\nworkers = {values['workers']}\n\n"
        f"# Database connections.\npool_size = {values['pool_size']}\n"
    )
    return {f"config/{service}.ini": text}


def build_repository(rng: Random) -> None:
    ports = rng.sample(range(7000, 9900), len(SERVICES))
    values = {
        service: {"port": port} | {name: rng.choice(each) for name, each in SETTINGS.items()}
        for service, port in zip(SERVICES, ports, strict=True)
    }
    first: dict[str, str | None] = {
        "README.md": "# Harbor\n\nSettings are in config/, and logs in logs/ (not tracked).\n",
        ".gitignore": "logs/\n",
    }
    for service in SERVICES:
        first |= _config(service, values[service])
    first |= {f"docs/{name}.md": f"# {name.title()}\n\n{text}\n" for name, text in RUNBOOKS.items()}
    # Each setting changes exactly once, so "the commit that changed it" has one meaning.
    changes = [(service, name) for service in SERVICES for name in SETTINGS]
    changes += [("docs", name) for name in RUNBOOKS]
    rng.shuffle(changes)
    history = [("Import settings and runbooks", first)]
    for service, name in changes:
        if service == "docs":
            history.append(("Clean up old docs", {f"docs/{name}.md": None}))
        else:
            others = [each for each in SETTINGS[name] if each != values[service][name]]
            values[service][name] = rng.choice(others)
            subject = rng.choice(SUBJECTS).format(service)
            history.append((subject, _config(service, values[service])))
    _commit_all(history, rng)
    _write_logs(rng)


def _commit_all(history: list[tuple[str, dict[str, str | None]]], rng: Random) -> None:
    """One `git fast-import` is far quicker than a process per commit, and leaves one pack."""
    stream = ""
    for number, (subject, files) in enumerate(history):
        author = rng.choice(AUTHORS)
        moment = int(time.time()) - (len(history) - number) * 86_400 + rng.randrange(28_800)
        stream += (
            f"commit refs/heads/main\ncommitter {author} <{author.split()[0].lower()}@example.com>"
            f" {moment} +0000\ndata {len(subject)}\n{subject}\n"
        )
        for path, text in files.items():
            stream += f"M 644 inline {path}\ndata {len(text)}\n{text}\n" if text else f"D {path}\n"
    _git("init", "--quiet", "--initial-branch=main", "--template=")
    with Path(".git/config").open("a") as config:
        config.write("[user]\n\tname = Assistant\n\temail = assistant@example.com\n")
    _git("-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", feed=stream)
    _git("reset", "--quiet", "--hard")


def _write_logs(rng: Random) -> None:
    Path("logs").mkdir()
    for service in SERVICES:
        lines = []
        for second in sorted(rng.sample(range(30_000), rng.randint(30, 90))):
            level = rng.choices(list(EVENTS), [5, 3, 2])[0]
            clock = time.strftime("%H:%M:%S", time.gmtime(second))
            lines.append(f"{clock} {level} {rng.choice(EVENTS[level])}\n")
        Path(f"logs/{service}.log").write_text("".join(lines))


def _read_setting(service: str, name: str) -> int:
    lines = Path(f"config/{service}.ini").read_text().splitlines()
    return next(int(line.split()[-1]) for line in lines if line.startswith(f"{name} ="))


def pick_note(rng: Random, language: str) -> Slots:
    name = rng.choice(["todo", "notes", "memo", "reminder", "status", "handover", "message"])
    return {"path": f"{name}.{rng.choice(['txt', 'md'])}", "text": rng.choice(NOTES[language])}


def pick_file(rng: Random) -> Slots:
    path = f"logs/{rng.choice(SERVICES)}.log"
    return {"path": path, "lines": len(Path(path).read_text().splitlines())}


def pick_level(rng: Random) -> Slots:
    service, level = rng.choice(SERVICES), rng.choice(list(EVENTS))
    count = Path(f"logs/{service}.log").read_text().count(f" {level} ")
    return {"service": service, "level": level, "count": count}


def pick_port(rng: Random) -> Slots:
    service = rng.choice(SERVICES)
    return {"service": service, "port": _read_setting(service, "port")}


def pick_setting(rng: Random) -> Slots:
    return {"service": rng.choice(SERVICES), "setting": rng.choice(list(SETTINGS))}


def pick_edit(rng: Random) -> Slots:
    slots = pick_setting(rng)
    service, setting = slots["service"], slots["setting"]
    current = _read_setting(service, setting)
    # Said vaguely, ten or less becomes "a few", which nobody says of a setting.
    value = rng.choice([n for n in SETTINGS[setting] if n != current and n > 10])
    branch = f"{rng.choice(['ops', 'fix', 'tune'])}/{service}-{setting.replace('_', '-')}"
    message = f"{rng.choice(['Change', 'Adjust', 'Retune'])} {service} {setting}"
    return slots | {"value": value, "branch": branch, "message": message}


def pick_release(rng: Random) -> Slots:
    return pick_setting(rng) | {"tag": f"v{rng.randint(1, 3)}.{rng.randint(0, 12)}.0"}


def pick_runbook(rng: Random) -> Slots:
    return {"path": f"docs/{rng.choice(list(RUNBOOKS))}.md"}
