import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab import providers
from schemalab.doctor.diagnose import diagnose
from schemalab.importers.inference import schema_from_examples
from schemalab.text import document, jsontext

ORDERS = [
    {
        "id": 1,
        "note": None,
        "tags": [],
        "buyer": {"name": "Ada"},
        "lines": [{"price": 2.5, "gift": True}, {"price": 1}],
    },
    {"id": 2, "note": None, "tags": [], "lines": []},
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 9) | st.just(0.5) | st.just("text"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "type", "x/y"]), inner),
    max_leaves=6,
)


def rejections(schema, provider):
    findings = diagnose(document.parse(jsontext.pretty(schema)), providers.target(provider), role="output", strict=True)
    return [finding.rule for finding in findings.findings if finding.effect == "rejected"]


@pytest.mark.parametrize("provider", providers.names())
@pytest.mark.parametrize("examples", [ORDERS, ORDERS[:1], [[{"a": 1}]], ["text"]], ids=["two", "one", "list", "text"])
def test_no_strict_rule_rejects_it(examples, provider):
    assert rejections(schema_from_examples(examples, strict=True).schema, provider) == []


def test_every_guess_is_listed_with_its_fields():
    schema, guesses = schema_from_examples(ORDERS, strict=True)
    assert [guess.partition(": ")[2] for guess in guesses[1:-1]] == [
        "`id`.",
        "`note`.",
        "`tags`.",
        "`buyer`, `lines[].gift`.",
    ]
    jsonschema.validate(ORDERS[1] | {"buyer": None, "note": "Fragile", "lines": [{"price": 3, "gift": None}]}, schema)
    assert "so optional: `buyer`, `lines[].gift`." in " ".join(schema_from_examples(ORDERS).guesses)


@given(st.lists(VALUES, min_size=1, max_size=3))
def test_without_strict_it_accepts_every_example_and_with_it_openai_accepts_the_schema(examples):
    validator = jsonschema.Draft202012Validator(schema_from_examples(examples).schema)
    assert all(map(validator.is_valid, examples))
    assert rejections(schema_from_examples(examples, strict=True).schema, "openai") == []
