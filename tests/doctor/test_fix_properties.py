import copy
import json
import random
from collections import Counter

import pytest

from benchmarks.strict_checker import Comparison, strict_faults
from schemalab import providers
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.fix import can_fix, fix
from schemalab.doctor.received import receive
from schemalab.schema.validation import Validator
from schemalab.schema.walk import walk
from schemalab.text import pointer
from schemalab.text.document import Document
from tests.doctor.schema_strategies import mangled, random_schema, random_value

TARGETS = [
    ("openai", None, "output"),
    ("openai", None, "tool"),
    ("anthropic", None, "output"),
    ("anthropic", None, "tool"),
    ("shannon", "shannon-3", "output"),
    ("shannon", "shannon-2-pro", "tool"),
    ("gemini", None, "output"),
    ("gemini", None, "tool"),
    ("vllm", None, "output"),
    ("llamacpp", None, "output"),
    ("ollama", None, "tool"),
]
SEEDS = range(60)


def fixed_cases(provider, model, role):
    target = providers.target(provider, model)
    for seed in SEEDS:
        rng = random.Random(seed)
        schema = random_schema(rng)
        yield rng, schema, fix(Document.of(schema), target, role=role)


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "model", "role"), TARGETS)
def test_fixing_is_pure_repeatable_and_idempotent(provider, model, role):
    target = providers.target(provider, model)
    for seed in SEEDS:
        schema = random_schema(random.Random(seed))
        untouched = copy.deepcopy(schema)
        fixed = fix(Document.of(schema), target, role=role)
        again = fix(Document.of(fixed.value), target, role=role)
        assert schema == untouched
        assert json.dumps(fix(Document.of(schema), target, role=role).value) == json.dumps(fixed.value)
        assert (again.fixes, json.dumps(again.value)) == ([], json.dumps(fixed.value)), seed


def has_negation(schema):
    """A fix speaks of its own subschema, and these two keywords can turn its effect round."""
    return any(isinstance(node, dict) and not node.keys().isdisjoint(("oneOf", "not")) for _, node in walk(schema))


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "model", "role"), TARGETS)
def test_fixes_do_to_the_accepted_values_what_they_say(provider, model, role):
    checked = Counter()
    for rng, schema, fixed in fixed_cases(provider, model, role):
        meanings = {each.meaning for each in fixed.fixes}
        before, after = Validator(schema), Validator(fixed.value)
        for _ in range(0 if has_negation(fixed.value) else 10):
            if meanings <= {"keeps", "widens"} and before.accepts(value := random_value(rng, schema, schema)):
                assert after.accepts(value), (schema, value)
                checked["nothing shut out"] += 1
            if "widens" not in meanings and after.accepts(value := random_value(rng, fixed.value, fixed.value)):
                restored = fixed.restore(value)
                assert before.accepts(restored), (schema, value)
                assert restored == value or "reshapes" in meanings
                checked["nothing let in"] += 1
    assert checked["nothing let in"] > 30


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "model", "role"), [TARGETS[0], TARGETS[2], *TARGETS[4:]])
def test_each_fix_alone_does_what_it_says(provider, model, role):
    target, seen = providers.target(provider, model), set()
    for seed in SEEDS:
        rng = random.Random(seed)
        schema = random_schema(rng)
        document, before = Document.of(schema), Validator(schema)
        for finding in [] if has_negation(schema) else diagnose(document, target, role=role).findings:
            fixed = fix(document, target, role=role, only=finding)
            meanings, after = {each.meaning for each in fixed.fixes}, Validator(fixed.value)
            seen |= meanings
            for value in (random_value(rng, schema, schema) for _ in range(5) if "reshapes" not in meanings):
                change = after.accepts(value) - before.accepts(value)
                assert change == 0 or ("widens" if change > 0 else "narrows") in meanings, (schema, finding, value)
    assert seen - {"reshapes"}


@pytest.mark.parametrize(("provider", "model", "role"), TARGETS)
def test_the_root_keeps_its_fields_and_keys_in_their_order(provider, model, role):
    for _, schema, fixed in fixed_cases(provider, model, role):
        if "properties" in schema and "oneOf" not in schema:
            assert [key for key in fixed.value if key in schema] == [key for key in schema if key in fixed.value]
            assert list(fixed.value["properties"])[: len(schema["properties"])] == list(schema["properties"])


@pytest.mark.parametrize(("provider", "model", "role"), [TARGETS[0], TARGETS[4]])
def test_no_field_is_lost_at_any_depth(provider, model, role):
    for _, schema, fixed in fixed_cases(provider, model, role):
        if not any(finding.rule.startswith("unsatisfiable") for finding in fixed.findings):
            assert "field" not in Comparison(schema, fixed.value, strict=provider == "openai").losses(), schema


def test_a_schema_with_junk_in_it_gets_findings_that_point_into_it_and_a_fix():
    for seed in range(250):
        rng = random.Random(seed)
        schema = mangled(rng, random_schema(rng))
        provider, model, role = rng.choice(TARGETS)
        target, document = providers.target(provider, model), Document.of(schema)
        for finding in diagnose(document, target, role=role).findings:
            assert document.line(finding.pointer) == finding.line
            pointer.lookup(schema, finding.pointer)
        json.dumps([receive(schema, target, role).enforced, fix(document, target, role=role).value], allow_nan=False)


def test_every_satisfiable_schema_becomes_strict():
    for _, schema, fixed in fixed_cases("openai", None, "output"):
        left = {finding.rule for finding in fixed.findings if finding.effect == "rejected"}
        has_impossible_field = any(node is False and "Properties" not in place for place, node in walk(fixed.value))
        if not has_impossible_field and not any(finding.rule.startswith("unsatisfiable") for finding in fixed.findings):
            assert (strict_faults(fixed.value), left) == (set(), set()), schema


@pytest.mark.parametrize(("model", "role"), [("shannon-3", "output"), ("shannon-2-pro", "tool")])
def test_after_fixing_shannon_receives_all_that_the_schema_says(model, role):
    for rng, schema, fixed in fixed_cases("shannon", model, role):
        if any(can_fix(finding) for finding in fixed.findings):
            assert any(finding.rule.startswith("unsatisfiable") for finding in fixed.findings), schema
            continue
        received = receive(fixed.value, providers.target("shannon", model), role)
        written, enforced = Validator(fixed.value), Validator(received.enforced)
        for value in (random_value(rng, schema, schema) for _ in range(20)):
            assert written.accepts(value) == enforced.accepts(value), (schema, value)
