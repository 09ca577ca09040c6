"""The table from each rule of the Shannon contract to its tests: a test carries the id in its name.

`pytest -k test_S4_` runs those of one rule.
"""

import re
from pathlib import Path

import pytest

RULES = {
    "M": (range(1, 3), "models"),
    "O": (range(1, 10), "structured output"),
    "S": (range(8), "the output schema that the model receives"),
    "K": (range(6), "the tool schema that the model receives"),
    "T": (range(1, 12), "tools and calls"),
    "C": (range(1, 6), "tool_choice"),
    "R": (range(1, 7), "streams"),
    "E": (range(1, 6), "errors"),
    "U": (range(1, 9), "readings of what the documentation leaves open"),
}


@pytest.mark.parametrize("section", RULES)
def test_every_rule_has_a_test(section):
    sources = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    tested = {rule for names in re.findall(r"def test_((?:[A-Z]\d+_)+)", sources) for rule in names.split("_")}
    numbers, topic = RULES[section]
    assert {f"{section}{number}" for number in numbers} - tested == set(), topic
