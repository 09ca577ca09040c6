"""Exported programs take an answer to a fixed schema back to the original's shape, as the app does."""

import json

import pytest

from schemalab import providers, wire
from schemalab.client.connection import Connection
from schemalab.conversation.task import Output, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.export import export
from schemalab.session import fixing
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from tests.export.runners import run
from tests.servers import completion, serve

TARGETS = [providers.target(name) for name in ("anthropic", "openai", "gemini")]
NUMBERS = {"type": "object", "additionalProperties": {"type": "number", "minimum": 0}}
FIELDS = {
    "taxes": NUMBERS,
    "note": {"type": "string"},
    "raw": {"type": "object"},
    "either": {"anyOf": [{"type": "string", "enum": ["none"]}, {"$ref": "#/$defs/Open"}]},
}
OPEN = {"type": "object", "properties": {"id": {"type": "integer"}}, "additionalProperties": {"type": "string"}}
ORDER = {"type": "object", "properties": FIELDS, "required": ["taxes", "raw", "either"]}
ORDERS = {"type": "array", "items": ORDER, "$defs": {"Open": OPEN}}
VAT = {"key": "vat", "value": 2}
EITHER = {"id": None, "additional_properties": [{"key": "constructor", "value": "b"}]}
SENT = {"taxes": [VAT], "note": None, "raw": '{"a": [1]}', "either": EITHER}
MEANT = {"taxes": {"vat": 2}, "raw": {"a": [1]}, "either": {"constructor": "b"}}


def outcome_of(format_key, folder, draft, reply):
    fixing.apply(draft, fixing.propose(draft, *TARGETS).step)
    fixed, turns = json.loads(draft.text), (Turn.say("user", "Go"),)
    if isinstance(draft, ToolsDraft):
        task = Task(turns, tools=(Tool(fixed[0]["name"], "", fixed[0]["parameters"]),))
    else:
        task = Task(turns, Output("json_schema", fixed))
    originals = fixing.originals(draft.fixes, [tool.name for tool in task.tools] or [""])
    with serve(lambda handler: handler.reply(reply)) as server:
        connection = Connection("Test", "openai", server.url)
        code = export(
            format_key, connection=connection, request=wire.encode(task, TARGETS[1]).request, originals=originals
        )
        return run(format_key, code, folder)


def answered(format_key, folder, order):
    draft = SchemaDraft("json_schema", text=json.dumps(ORDERS))
    return outcome_of(format_key, folder, draft, completion(json.dumps({"value": [order]})))


@pytest.mark.parametrize("format_key", ["httpx", pytest.param("typescript", marks=pytest.mark.slow)])
class TestExports:
    def test_an_answer_comes_back_in_the_original_shape(self, format_key, tmp_path):
        outcome = answered(format_key, tmp_path, SENT)
        assert (outcome.error, json.loads(outcome.printed)) == ("", [MEANT])

    @pytest.mark.parametrize(("taxes", "said"), [([VAT | {"value": -1}], "invalid at"), ([VAT, VAT], "more than once")])
    def test_what_only_the_original_forbids_is_refused(self, format_key, tmp_path, taxes, said):
        assert said in answered(format_key, tmp_path, SENT | {"taxes": taxes}).error

    def test_so_do_the_arguments_of_a_renamed_tool(self, format_key, tmp_path):
        parameters = {"type": "object", "properties": {"taxes": NUMBERS}, "required": ["taxes"]}
        draft = ToolsDraft(text=json.dumps([{"name": "add tax", "strict": True, "parameters": parameters}]))
        reply = completion("")
        function = {"name": "add_tax", "arguments": json.dumps({"taxes": [VAT]})}
        reply["choices"][0]["message"]["tool_calls"] = [{"id": "1", "type": "function", "function": function}]
        outcome = outcome_of(format_key, tmp_path, draft, reply)
        assert json.loads(outcome.printed) == [{"name": "add_tax", "arguments": {"taxes": {"vat": 2}}}]
