import json

import pytest

import schemalab
from schemalab.errors import SchemaLabError

HOT = {"model": "claude-x", "max_tokens": 9, "temperature": 1.5, "messages": [{"role": "user", "content": "Hi"}]}


def test_a_request_is_explained_and_repaired_from_a_dict_or_a_file(tmp_path):
    (path := tmp_path / "request.json").write_text(json.dumps(HOT, indent=2))
    for given in (HOT, path):
        found = schemalab.explain(given)
        assert [(each.effect, each.pointer, each.line) for each in found.findings] == [("rejected", "/temperature", 4)]
        assert (found.repaired, len(found.changes)) == (HOT | {"temperature": 1}, 1)
        assert "from 0 to 1" in found._repr_html_()
    assert schemalab.explain(HOT, provider="shannon").findings == []


def test_the_error_may_be_an_exception():
    found = schemalab.explain(HOT, RuntimeError("Error code: 429 - {'error': {'message': 'Slow down.'}}"))
    assert (found.findings[0].rule, found.recognised) == ("error.rate-limit", True)


def test_a_refused_answer_names_its_cause():
    answer = schemalab.connect("sandbox", model="inkling-W4A16-AUTOROUND-REAP").ask("Hi", {"type": "object"})
    assert (answer.verdict.kind, answer.findings[0].rule) == ("rejected", "shannon.E2")
    assert "shannon.E2" in answer._repr_html_()


def test_an_error_is_explained_alone_or_with_its_schema():
    error = RuntimeError("Keyword maxLength is not implemented")
    alone = schemalab.explain(error=error)
    assert (alone.findings[0].rule, alone.recognised) == ("error.unsupported", True)
    schema = {"type": "object", "properties": {"a": {"type": "string", "maxLength": 3}}}
    assert schemalab.explain(schema, error).findings[0].pointer == "/properties/a/maxLength"
    with pytest.raises(SchemaLabError, match="needs the whole request"):
        _ = alone.repaired
    with pytest.raises(SchemaLabError, match="Give a request, an error"):
        schemalab.explain()
