"""What all commands share: their help, and the naming of models."""

import inspect
import re

import click
import pytest
from click.testing import CliRunner

from agentsynth.cli import COMMANDS, main
from agentsynth.generate import generate
from agentsynth.mine import mine


def options_of(name):
    return [each for each in main.get_command(None, name).params if isinstance(each, click.Option)]


def refusal(line):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == 2, done.output
    return done.output


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_says_what_it_is_for(name):
    assert [each.name for each in options_of(name) if not re.match(r"\w", each.help or "")] == []


@pytest.mark.parametrize("function", [mine, generate])
def test_the_help_gives_the_defaults_of_the_function(function):
    defaults = {k: v.default for k, v in inspect.signature(function).parameters.items()}
    told = {
        each.name: int(found[1])
        for each in options_of(function.__name__)
        if (found := re.search(r"\[default: (\d+)\]", each.help))
    }
    assert told and told.items() <= defaults.items()


@pytest.mark.parametrize(
    "line", ["doctor", "audit a --reference b", "mine a --out b", "simulate a"]
)
def test_a_server_is_never_passed_over_for_want_of_a_model(line):
    assert "--base-url needs --model" in refusal(f"{line} --base-url http://127.0.0.1:1/v1")


@pytest.mark.parametrize(
    "line",
    [
        "simulate a --teacher",
        "simulate a --user-model",
        "generate a --method evol --out b --model hf:m --judge",
        "iterate a --train true --out b --model",
        "edit a --out b --model",
    ],
)
def test_the_reference_agent_is_refused_where_a_language_model_is_needed(line):
    assert f"{line.split()[-1]} needs a language model" in refusal(f"{line} reference")


def test_a_count_starts_at_one():
    assert "Invalid value for '--tasks': 0 is not a whole number" in refusal("simulate a --tasks 0")
