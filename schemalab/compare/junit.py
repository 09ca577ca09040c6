"""Results as JUnit XML: a test suite for each cell, and a test case for each request that was planned."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from schemalab.client.secrets import Keyring
from schemalab.compare.plan import Slot
from schemalab.compare.results import UNDECIDED, Results, Trial

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")  # not even as a reference
_LONGEST_NAME = 120
_LONGEST_TEXT = 20_000


def junit_xml(results: Results, name: str, keyring: Keyring) -> bytes:
    """A wrong, invalid or rejected request is a failure. One that got no answer, or was not checked, is an error."""

    def clean(text: str, width: int = _LONGEST_TEXT) -> str:
        shown = keyring.hide_known(text)[:width]
        return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), shown)

    grid, trials = results.grid, {trial.slot: trial for trial in results.finished}
    names = list(_distinct(clean(" ".join(case.label.split()), _LONGEST_NAME) for case in grid.cases))
    omitted = {(each.cell, each.case): str(each) for each in grid.omissions}
    root = Element("testsuites", name=clean(name))
    for cell, _, simulated in grid.rows:
        title = clean(f"{name} · {cell}{' · simulated' * simulated}")
        group = SubElement(root, "testsuite", name=title)
        for case, repeat in product(range(len(names)), range(1, grid.repeats + 1)):
            label = names[case] + f" [{repeat}]" * (grid.repeats > 1)
            test = SubElement(group, "testcase", name=label, classname=title, time="0")
            if trial := trials.get(Slot(cell, case, repeat)):
                _report(trial, test, clean)
            elif reason := omitted.get((cell, case)):
                SubElement(test, "error", type="unsent", message=clean(reason))
            else:
                SubElement(test, "error", type="unfinished", message=clean(f"Not finished. {results.halt}"))
    for holder in (root, *root):
        _add_totals(holder)
    indent(root)
    xml: bytes = tostring(root, "utf-8", xml_declaration=True)
    return xml


def _report(trial: Trial, test: Element, clean: Callable[[str], str]) -> None:
    test.set("time", f"{trial.review.exchange.seconds:.3f}")
    if not trial.passed:
        tag = "error" if trial.outcome in UNDECIDED else "failure"
        kind = "wrong" if trial.outcome == "valid" else trial.outcome
        fault = SubElement(test, tag, type=kind, message=clean(trial.faults[0]))
        answer = ["", "The answer:", trial.answer] if trial.answer else []
        fault.text = clean("\n".join([*trial.faults, *answer]))


def _add_totals(holder: Element) -> None:
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        holder.set(attribute, str(len(holder.findall(f".//{tag}"))))
    holder.set("time", f"{sum(float(test.attrib['time']) for test in holder.iter('testcase')):.3f}")


def _distinct(names: Iterator[str]) -> Iterator[str]:
    """CI servers keep only one of several tests with the same name."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"
