"""Input past a limit is refused with its cause, and templates stay data."""

import pytest

from agentsynth.errors import BadInput
from agentsynth.gate import GateSettings
from agentsynth.scenario import load_scenarios
from agentsynth.scenario.document import MAX_BYTES
from agentsynth.text.slots import Locale
from agentsynth.text.templates import TEMPLATE_ERRORS, render_value
from tests import till

DOUBLINGS = [f"l{n}: &l{n} [*l{n - 1}, *l{n - 1}]" for n in range(1, 40)]
MERGES = [f"l{n}: &l{n} {{<<: [*l{n - 1}, *l{n - 1}]}}" for n in range(1, 40)]
DOCUMENTS = {
    "large": ("#" * (MAX_BYTES + 1), "over 8 MB"),
    "deep": ("a: " + "[" * 100_000, "nest"),
    "long": ("a: [" + "1," * 2_000_000 + "]", "more than 500000 values"),
    "aliased lists": ("\n".join(["l0: &l0 [x]", *DOUBLINGS]), "aliases"),
    "aliased text": (f"a: &a {'x' * 2**20}\nb: [{'*a, ' * 1000}]", "aliases"),
    "merges": ("\n".join(["l0: &l0 {k: v}", *MERGES]), "aliases"),
    "merges itself": ("a: &a {<<: *a}", "aliases"),
    "holds itself": ("a: &a [*a]", "aliases"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_an_overgrown_scenario_is_refused(tmp_path, name):
    (path := tmp_path / "s.yaml").write_text(DOCUMENTS[name][0])
    with pytest.raises(BadInput, match=DOCUMENTS[name][1]):
        load_scenarios(path)


@pytest.mark.parametrize("name", ["large", "deep", "aliased text"])
def test_so_are_overgrown_gate_settings(tmp_path, name):
    (path := tmp_path / "gate.yaml").write_text(DOCUMENTS[name][0])
    with pytest.raises(BadInput, match=DOCUMENTS[name][1]):
        GateSettings.load(path)


def test_a_deep_fixture_template_or_toolkit_is_refused(tmp_path):
    (tmp_path / "db.json").write_text('{"a":' + "[" * 100_000)
    with pytest.raises(BadInput, match=r"db\.json.*deep"):
        load_scenarios(till.write(tmp_path, state={"fixture": "db.json"}))
    task = till.STATUS_TASK | {"say": "{{ " + "(" * 5000 + "order" + ")" * 5000 + " }}"}
    with pytest.raises(BadInput, match=r"say.*nested too deeply"):
        load_scenarios(till.write(tmp_path, task))
    path = till.write(tmp_path)
    (tmp_path / "till.py").write_text("x = " + "-" * 100_000 + "1")
    with pytest.raises(BadInput, match=r"till\.py"):
        load_scenarios(path)


def test_yaml_tags_and_toolkits_run_nothing_on_the_host(tmp_path):
    path = till.write(tmp_path, system="SYSTEM")
    tag = f"!!python/object/apply:os.mkdir [{tmp_path}/escaped]"
    path.write_text(path.read_text().replace("SYSTEM", tag))
    (tmp_path / "till.py").write_text(f"import os; os.mkdir('{tmp_path}/escaped')")
    with pytest.raises(BadInput):
        load_scenarios(path)
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    "template",
    [
        "{{ order.__class__.__mro__ }}",
        "{{ order | attr('__class__') }}",
        "{{ '{0.__class__}'.format(order) }}",
        "{{ (order | attr('format')).__globals__ }}",
        "{{ [order] | map(attribute='__class__') | join }}",
        "{{ _locale.show.__func__.__globals__ }}",
        "{{ ([1] | select).gi_frame.f_builtins }}",
        "{{ self.__init__.__globals__ }}",
        "{{ cycler.__init__.__globals__ }}",
        "{{ rows.append(1) }}",
        "{% include 'pyproject.toml' %}",
        "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
        "{{ order * 10**9 }}",
        "{{ 9 ** 9999 }}",
    ],
)
def test_a_template_reaches_nothing_but_its_values(template):
    with pytest.raises(TEMPLATE_ERRORS):
        render_value(template, {"order": "4107", "rows": []}, Locale("en", "USD", {}))


def test_a_value_that_looks_like_a_template_stays_text():
    values = {"note": "{{ 7 * 7 }}"}
    assert render_value("Said {{ note }}", values, Locale("en", "USD", {})) == "Said {{ 7 * 7 }}"
