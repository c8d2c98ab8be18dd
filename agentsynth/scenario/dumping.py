"""Writing scenario data as YAML that reads back the same."""

import re
from collections.abc import Iterable
from decimal import Decimal

import yaml

from agentsynth.records import Json

_NO_FOLDING = 1 << 30
_PLAIN = re.compile(r"(?i)(?!(?:true|false|null)$)[^\W\d]")


class _Dumper(yaml.SafeDumper):
    """Scenarios are read by YAML 1.2's rules, and PyYAML writes by 1.1's."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, value: str) -> yaml.Node:
        style = None if _PLAIN.match(value) and value.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)

    def decimal(self, value: float) -> yaml.Node:
        digits = f"{Decimal(repr(value)):f}"  # never with an exponent
        return self.represent_scalar("tag:yaml.org,2002:float", digits + ".0" * ("." not in digits))


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(float, _Dumper.decimal)


def as_yaml(data: object, *, one_line: bool = False) -> str:
    return yaml.dump(
        data,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=one_line,
        width=_NO_FOLDING,
    )


def case_lines(cases: Iterable[Json]) -> str:
    return "".join(f"- {as_yaml(case, one_line=True)}" for case in cases)


def with_cases_last(data: Json, cases: Iterable[Json]) -> str:
    """So that more can be appended to the file."""
    rest = {key: value for key, value in data.items() if key != "cases"}
    return f"{as_yaml(rest)}cases:\n{case_lines(cases)}"
