"""Small requests in each spelling, written out here so that no test depends on the product's own encoder."""

import json

from schemalab import providers
from schemalab.doctor.request import explain, repair
from schemalab.importers.request_file import read_request_file
from schemalab.text import pointer

STRING = {"type": "string"}
QUESTION = {"role": "user", "content": "Go on."}


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def request(endpoint, *history, **fields):
    limit = {"max_tokens": 2000} if endpoint == "messages" else {}
    return (
        {"model": "m", "input" if endpoint == "responses" else "messages": [*(history or [QUESTION])]} | limit | fields
    )


def tool(endpoint, name="look_up", schema=None, strict=False):
    schema = closed(query=STRING) if schema is None else schema
    fields = {"name": name, "input_schema" if endpoint == "messages" else "parameters": schema, "strict": strict}
    shapes = {"chat": {"type": "function", "function": fields}, "responses": {"type": "function", **fields}}
    return shapes.get(endpoint, fields)


def tool_schema_at(endpoint, index):
    field = {"chat": "function/parameters", "responses": "parameters", "messages": "input_schema"}[endpoint]
    return f"/tools/{index}/{field}"


def output(endpoint, schema, name="answer"):
    fields = {"name": name, "strict": True, "schema": schema}
    return {
        "chat": {"response_format": {"type": "json_schema", "json_schema": fields}},
        "responses": {"text": {"format": {"type": "json_schema", **fields}}},
        "messages": {"output_config": {"format": {"type": "json_schema", "schema": schema}}},
    }[endpoint]


OUTPUT_SCHEMA_AT = {
    "chat": "/response_format/json_schema/schema",
    "responses": "/text/format/schema",
    "messages": "/output_config/format/schema",
}


def calls(endpoint, *ids, name="look_up"):
    """The history items of one assistant turn."""
    if endpoint == "responses":
        return [{"type": "function_call", "call_id": each, "name": name, "arguments": "{}"} for each in ids]
    if endpoint == "messages":
        blocks = [{"type": "tool_use", "id": each, "name": name, "input": {}} for each in ids]
        return [{"role": "assistant", "content": blocks}]
    made = [{"id": each, "type": "function", "function": {"name": name, "arguments": "{}"}} for each in ids]
    return [{"role": "assistant", "content": None, "tool_calls": made}]


def results(endpoint, *ids):
    if endpoint == "responses":
        return [{"type": "function_call_output", "call_id": each, "output": "ok"} for each in ids]
    if endpoint == "messages":
        blocks = [{"type": "tool_result", "tool_use_id": each, "content": "ok"} for each in ids]
        return [{"role": "user", "content": blocks}]
    return [{"role": "tool", "tool_call_id": each, "content": "ok"} for each in ids]


class Case:
    """A request for a target. The model "m" stands for the provider's typical one."""

    def __init__(self, provider, endpoint, body):
        self.target = providers.target(provider, None if body.get("model") == "m" else body.get("model"), endpoint)
        self.file = read_request_file(json.dumps(body, indent=1))

    def explain(self, error=""):
        return explain(self.file, self.target, error)

    def repair(self, error=""):
        return repair(self.file, self.target, error)

    def assert_blames(self, culprit, error=""):
        """At the culprit, its parent or a keyword just inside it, and on the line where that stands."""
        explanation = self.explain(error)
        first = explanation.findings[0]
        assert culprit in (first.pointer, pointer.parent(first.pointer)) or first.pointer == pointer.parent(culprit)
        assert first.line == self.file.document.line(first.pointer)
        assert explanation.recognised
        assert first.effect == "rejected" if error else first.effect != "note"
        assert first.fix

    def assert_repairs(self, error=""):
        before = json.dumps(self.file.body)
        repaired = self.repair(error)
        assert json.dumps(self.file.body) == before
        assert repaired.changes
        again = Case(self.target.provider, self.target.endpoint, repaired.body)
        assert rejections(repaired.findings) == rejections(again.explain().findings) == []
        assert again.repair().body == repaired.body
        return repaired.body


def rejections(findings):
    return [(finding.rule, finding.pointer) for finding in findings if finding.effect == "rejected"]
