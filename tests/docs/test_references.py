"""Whatever the manual names exists: links, files, options and imports, in prose too."""

import ast
import importlib
import re
from inspect import signature

import pytest

from agentsynth.cli import COMMANDS, main
from tests.docs.not_run import NOT_RUN
from tests.docs.pages import FENCE, PAGES, blocks
from tests.till import ROOT

each_page = pytest.mark.parametrize("page", PAGES)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def anchors(path):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", path.read_text()))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def options(name):
    params = main.get_command(None, name).params
    return {"--help", *(flag for each in params for flag in (*each.opts, *each.secondary_opts))}


@each_page
def test_links_lead_somewhere(page):
    path = PAGES[page]
    for file, anchor in LINK.findall(path.read_text()):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_files_exist(page):
    named = re.findall(r"[ `]((?:benchmarks|examples|tests)/[\w./-]*\w)", PAGES[page].read_text())
    assert [name for name in named if not (ROOT / name).exists()] == []


@each_page
def test_options_exist(page):
    text = PAGES[page].read_text().replace("\\\n", " ")
    commands = rf"(?m)(?:^(?:agentsynth )|`(?:agentsynth )?)({'|'.join(COMMANDS)})( [^`\n]*)"
    for name, rest in re.findall(commands, text):
        unquoted = re.sub(r"'[^']*'|\"[^\"]*\"|#.*", "", rest)
        assert set(re.findall(r" (--[\w-]+)", unquoted)) <= options(name), f"{name}{rest}"


@each_page
def test_imports_exist(page):
    code = (ast.parse(block.text) for block in blocks(page) if block.language == "python")
    for node in (node for tree in code for node in ast.walk(tree)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("agentsynth"):
            module = importlib.import_module(node.module)
            assert all(hasattr(module, each.name) for each in node.names), ast.unparse(node)


def test_the_api_table_names_real_functions_and_keywords():
    rows = re.findall(
        r"(?m)^\|.*?\| `(\w+)` \| `(\w+)\((.*?)\)` \|", PAGES["python-api"].read_text()
    )
    assert len(rows) > 10
    for module, name, arguments in rows:
        function = getattr(importlib.import_module(f"agentsynth.{module}"), name)
        assert set(re.findall(r"(\w+)=", arguments)) <= set(signature(function).parameters), name


@pytest.mark.parametrize("page", NOT_RUN)
def test_each_entry_that_is_not_run_names_one_example(page):
    parts = [part for block in blocks(page) for part in block.parts]
    for start, _, covered_by in NOT_RUN[page]:
        assert sum(part.startswith(start) for part in parts) == 1, start
        assert covered_by is None or (ROOT / covered_by).exists(), covered_by


def test_the_readme_lists_every_page():
    linked = {ROOT / file for file, _ in LINK.findall(PAGES["README"].read_text())}
    assert set(PAGES.values()) - linked == {PAGES["README"]}


def _is_a_benchmark(path):
    """Unlike the modules that they share, each says how it is run."""
    return bool(re.search(rf"python (-m )?benchmarks.{path.stem}\b", path.read_text()))


def test_every_benchmark_is_listed():
    listed = PAGES["benchmarks"].read_text()
    scripts = [path for path in ROOT.glob("benchmarks/*.py") if _is_a_benchmark(path)]
    assert scripts
    assert [path.name for path in scripts if f"`{path.name}`" not in listed] == []


def test_architecture_places_every_package():
    table = PAGES["architecture"].read_text().partition("## Packages")[2].partition("\n## ")[0]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|(.*?)\|", table)))
    found = [*ROOT.glob("agentsynth/[a-z]*.py"), *ROOT.glob("agentsynth/*/__init__.py")]
    assert sorted(listed) == sorted(
        p.parent.name if p.stem == "__init__" else p.stem for p in found
    )
