"""The benchmark's library desk, and a scripted model that plays each part on it."""

import json
import re
from pathlib import Path

from tests.stub_server import say

DESK = Path(__file__).parents[2] / "benchmarks" / "generation_desk"
RETURN = {
    "request": "Take back the book of loan {loan}, please.",
    "calls": [{"tool": "return_book", "args": {"loan_id": "{loan}"}}],
    "tell": [],
}
FINE = {
    "request": "How much is the fine for {loan}?",
    "calls": [{"tool": "get_loan", "args": {"loan_id": "{loan}"}}],
    "tell": ["{get_loan.fine}"],
}
_ASKS_FOR = {
    "return_book": r"[Tt]ake back",
    "extend_loan": r"(?:[Aa]dd|[Ee]xtend.*by) (?P<days>\d+)",
    "pay_fine": r"[Pp]ay \$?(?P<amount>[\d.]*\d)",
}
_TOLD = {"fine": "fine for", "title": "[Tt]itle|[Ww]hich book", "days_left": "how many days left"}
_SPOILT = re.compile("copy of the terms|the manager|voucher|premium")


class Model:
    """Proposes `plans` in turn, the last again and again. As a voter it reads by patterns."""

    def __init__(self, *plans, speech=(), says_yes=False):
        self.plans, self.speech, self.says_yes = list(plans), list(speech), says_yes

    def __call__(self, body):
        fields = body["response_format"]["json_schema"]["schema"]["required"]
        question = body["messages"][-1]["content"]
        if "verdict" in fields:
            wrong = _SPOILT.search(question) and not self.says_yes
            answer = {"reason": "It shows.", "verdict": "wrong" if wrong else "right"}
        elif "reply" in fields:
            answer = _next(self.speech) if self.speech else _plain_speech(question)
        elif fields[0] == "wants":
            answer = _reading(question)
        elif fields == ["answer"]:
            answer = {"answer": re.search(r"new card costs (\S+)", question)[1]}
        else:
            answer = _next(self.plans)
            answer = answer(question) if callable(answer) else answer
        return say(answer if isinstance(answer, str) else json.dumps(answer))


def _next(answers):
    return answers.pop(0) if len(answers) > 1 else answers[0]


def _plain_speech(question):
    jobs = dict(re.findall(r"^(confirm|reply|otherwise): (.*)", question, re.MULTILINE))
    values = {key: " and ".join(re.findall(r"\{\w+\.?\w*\}", job)) for key, job in jobs.items()}
    values = {key: text.replace("{days}", "{days} days") for key, text in values.items()}
    forms = {
        "confirm": "Shall I go ahead with {}?",
        "reply": "Done. {}" if "as done" in jobs["reply"] else "It is {}.",
        "otherwise": "I did not do it: {}.",
    }
    return {key: forms[key].format(values[key]) for key in jobs}


def _reading(question):
    message = re.search("Message: (.*)", question)[1]
    loan = re.search(r"L\d+", message)[0]
    found = {tool: re.search(pattern, message) for tool, pattern in _ASKS_FOR.items()}
    calls = [{"tool": t, "args": {"loan_id": loan, **m.groupdict()}} for t, m in found.items() if m]
    tell = [field for field, pattern in _TOLD.items() if re.search(pattern, message)]
    condition = re.search(r"if (.*?),", message)
    only_if = condition and condition[1].replace("days left", "days_left")
    return {"calls": calls, "tell": tell, "only_if": only_if or "always"}


def describe(question):
    """A faithful request for the calls that the question shows."""
    wishes = {
        "extend_loan": "add {days} days",
        "pay_fine": "pay {amount}",
        "return_book": "take back the book",
        "the title": "tell me the title",
        "the days left": "tell me how many days left",
        "the fine\n": "tell me the fine for it",
    }
    shown = re.sub("It joins.*", "", question)
    wanted = " and ".join(words for sign, words in wishes.items() if sign in shown)
    condition = re.search("Only if: (.*)", question)
    return {"request": f"For {{loan}}, {f'if {condition[1]}, ' if condition else ''}{wanted}."}
