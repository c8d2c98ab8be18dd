"""Tools that misbehave in every way that a sandbox must survive."""

import datetime
import os
import random
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path


def sql(db, statement: str):
    return [list(row) for row in db.execute(statement)]


def half_write(db):
    db.execute("UPDATE stock SET count = 0")
    raise ValueError("out of paper")


def echo(text: str):
    print("noise on stdout", flush=True)
    os.write(1, b"\xff\xfe")
    os.write(2, b"\x00" * 64)
    return text


def python(code: str):
    scope = {"os": os, "sys": sys, "subprocess": subprocess, "time": time, "Path": Path}
    exec(code, scope)
    return scope.get("result")


def chance():
    return [
        str(datetime.datetime.now()),
        time.time(),
        random.random(),
        str(uuid.uuid4()),
        hash("a"),
    ]


def deaf():
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    time.sleep(60)


def secret_checker(reply):
    return reply == "the hidden answer"
