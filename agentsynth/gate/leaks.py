"""Text that must not be trained on wherever it stands: credentials and chat-template tokens."""

import re

from agentsynth.gate.stage import Defect, excerpt

_TEMPLATE_TOKEN = re.compile(
    r"<[|｜][\w▁]{2,40}[|｜]>|\[/?INST\]|<</?SYS>>|<(?:start|end)_of_turn>"
    r"|###(?:STOP|TRANSFER|OUT-OF-SCOPE)###"
)
# These are at home in a system message that explains them, but not in what the assistant says.
_STRAY_TAG = re.compile(r"</?think>|</?tool_response>|(?<!<s>)</s>\s*$")

# Each pattern starts with a literal, which lets `re` skip ahead; one alternation would not.
_SECRETS = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "a private key": r"-----BEGIN (?:[A-Z]+ )*PRIVATE KEY",
        "an AWS key": r"A[KS]IA[A-Z0-9]{16}\b",
        "an API key": r"sk(?<![A-Za-z0-9]sk)(?:-|_live_)"
        r"(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{20,}",
        "a GitHub token": r"g(?:h[pousr]_[A-Za-z0-9]{30,}|ithub_pat_\w{30,})",
        "a GitLab token": r"glpat-[\w-]{20,}",
        "a Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
        "a Slack token": r"xox[abprs]-[A-Za-z0-9-]{20,}",
        "a Google key": r"AIza[\w-]{35}",
        "a JSON Web Token": r"eyJ[\w-]{10,300}\.eyJ[\w-]{10,}\.[\w-]{10,}",
        "a bearer token": r"Bearer (?=[\w.~+/-]*\d)[\w.~+/-]{24,}",
        "a password in a URL": r"://[^\s:/@]{1,64}:(?!pass(?:word)?@|[$<{*])[^\s:/@]{6,64}@",
    }.items()
}


def secret(text: str) -> Defect | None:
    for kind, pattern in _SECRETS.items():
        if found := pattern.search(text):
            return Defect("secret", f"{kind} that starts with {found[0][:4]}")
    return None


def redact(text: str) -> str:
    """Evidence quotes samples, and must not spread what they hold."""
    for pattern in _SECRETS.values():
        text = pattern.sub(lambda found: f"{found[0][:4]}[secret]", text)
    return text


def template_token(text: str) -> Defect | None:
    if "<" in text or "INST]" in text or "###" in text:
        return _token(_TEMPLATE_TOKEN.search(text))
    return None


def stray_tag(text: str) -> Defect | None:
    return _token(_STRAY_TAG.search(text)) if "<" in text else None


def _token(found: re.Match[str] | None) -> Defect | None:
    if found is None:
        return None
    before = found.string[max(found.start() - 40, 0) : found.start()]
    return Defect("template_token", excerpt(before + found[0]))
