"""Scenario text with `{{ }}` in it, rendered in Jinja's sandbox."""

import json
import re
import shlex
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, Undefined, meta, pass_context
from jinja2.exceptions import SecurityError, TemplateSyntaxError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from agentsynth.text.slots import Locale, SlotType
from agentsynth.text.values import parts

# What rendering can raise when a template and its values do not fit together.
TEMPLATE_ERRORS = (
    TemplateError,
    ArithmeticError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)

_LARGEST_REPEAT = 100_000
_BARE = re.compile(r"\{\{\s*([A-Za-z_]\w*)\s*\}\}")
_ONE_EXPRESSION = re.compile(r"\{\{((?:(?!\{\{|\}\}).)*)\}\}", re.DOTALL)


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(each) if isinstance(each, str | list) else each for each in (left, right)]
        repeats = isinstance(left, str | list) or isinstance(right, str | list)
        if operator == "**" and (abs(right) > 64 or abs(left) > 2**64):
            raise SecurityError("that power is too large")
        if repeats and sizes[0] * sizes[1] > _LARGEST_REPEAT:
            raise SecurityError(f"repetition is limited to {_LARGEST_REPEAT} items")
        return super().call_binop(context, operator, left, right)


def _shown_as(kind: SlotType) -> Callable[..., str]:
    @pass_context
    def show(context: Context, value: Any) -> str:
        locale: Locale = context["_locale"]
        return locale.show(_defined(value), kind)

    return show


def _defined(value: Any) -> Any:
    return str(value) if isinstance(value, Undefined) else value  # str() raises, with the name


def _present(value: Any) -> Any:
    if value is None:
        raise ValueError("a value in the text is null. Draw only rows that have it, or use `or`")
    return _defined(value)


_jinja = _Environment(undefined=StrictUndefined, keep_trailing_newline=True, finalize=_present)
_jinja.globals.clear()
_jinja.filters.update(
    money=_shown_as("money"),
    date=_shown_as("date"),
    time=_shown_as("time"),
    say=_shown_as("text"),
    quote=lambda value: shlex.quote("".join(parts(_defined(value)))),
    json=lambda value: json.dumps(_defined(value), ensure_ascii=False),
)


@cache
def variables(source: str) -> frozenset[str]:
    """The names that a template uses. Raises jinja2.TemplateSyntaxError for a broken one."""
    try:
        return frozenset(meta.find_undeclared_variables(_jinja.parse(source)))
    except RecursionError:
        raise TemplateSyntaxError("it is nested too deeply", 1) from None


@cache
def _prose(source: str) -> Template:
    return _jinja.from_string(_BARE.sub(r"{{ _speak('\1', \1) }}", source))


@cache
def _value(source: str) -> Callable[..., Any]:
    if whole := _ONE_EXPRESSION.fullmatch(source):
        return _jinja.compile_expression(whole[1], undefined_to_none=False)
    return _jinja.from_string(source).render


def render_prose(
    source: str,
    values: Mapping[str, Any],
    types: Mapping[str, SlotType],
    shown: Mapping[str, str],
    locale: Locale,
) -> str:
    """Text for people. A bare `{{ slot }}` is written as `shown` has it, or as its type is."""

    def speak(name: str, value: Any) -> str:
        return shown.get(name) or locale.show(_present(value), types.get(name, "text"))

    return _prose(source).render(values, _speak=speak, _locale=locale).strip()


def render_value(source: Any, values: Mapping[str, Any], locale: Locale) -> Any:
    """Data for tools: a string that is one expression keeps that expression's type."""
    if isinstance(source, dict):
        return {key: render_value(inner, values, locale) for key, inner in source.items()}
    if isinstance(source, list):
        return [render_value(inner, values, locale) for inner in source]
    if not isinstance(source, str) or ("{{" not in source and "{%" not in source):
        return source
    if (bare := _BARE.fullmatch(source)) and bare[1] in values:
        return values[bare[1]]
    value = _defined(_value(source)(values, _locale=locale))
    return list(value) if hasattr(value, "__next__") else value
