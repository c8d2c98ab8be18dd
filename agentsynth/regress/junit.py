"""A comparison as JUnit XML: a test case for each failure mode."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from agentsynth.regress import wording
from agentsynth.regress.comparison import Comparison
from agentsynth.text.printable import printable

_SUITE = "agentsynth.regress"


def as_junit(result: Comparison | Exception) -> str:
    """An exception, for a run that never got to compare, becomes one errored test."""
    suite = Element("testsuite", name=_SUITE)
    if isinstance(result, Exception):
        _problem(_case(suite, "suite"), "error", str(result).partition("\n")[0], str(result))
    else:
        _describe(suite, result)
    suite.set("tests", str(len(suite.findall("testcase"))))
    for kind in ("failure", "error"):
        suite.set(f"{kind}s", str(len(suite.findall(f"testcase/{kind}"))))
    root = Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    # XML cannot hold most control characters at all, not even as references.
    body = printable(ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def _describe(suite: Element, comparison: Comparison) -> None:
    errored, failed = ({g.name for g in each} for each in (comparison.errored, comparison.failed))
    for group in comparison.groups:
        case = _case(suite, group.name)
        if group.name in errored:
            _problem(case, "error", comparison.finding(group), "")
        elif group.name in failed:
            shown = wording.transcript(group.shortest_failure) if group.shortest_failure else ""
            _problem(case, "failure", comparison.finding(group), shown)
        cells = zip(wording.COLUMNS, wording.row(comparison, group), strict=True)
        SubElement(case, "system-out").text = ", ".join(f"{name}: {cell}" for name, cell in cells)
    lines = [wording.headline(comparison), *wording.remarks(comparison)]
    SubElement(suite, "system-out").text = "\n".join(lines)


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=_SUITE, name=name)


def _problem(case: Element, kind: str, message: str, detail: str) -> None:
    SubElement(case, kind, message=message).text = detail
