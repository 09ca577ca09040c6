"""What a model gets of a server's answer."""

import base64
import json

import pytest

from schemalab import limits, providers, wire
from schemalab.conversation.task import Task
from schemalab.conversation.turns import Call, Turn
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.results import outcome_of
from schemalab.mcp_servers.tools import ServerTool
from tests.mcp_servers.support import PNG

TOOL = ServerTool({"name": "look"})
IMAGE = {"type": "image", "mimeType": "image/png", "data": base64.b64encode(PNG).decode()}


def texts(*values):
    return [{"type": "text", "text": value} for value in values]


@pytest.mark.parametrize(
    ("content", "structured", "text"),
    [
        (texts("a", "b"), None, "a\nb"),
        ([], None, ""),
        ([], {"n": 1}, '{"n":1}'),
        (texts('{ "n": 1 }'), {"n": 1}, '{ "n": 1 }'),
        (texts("warm"), {"result": "warm"}, "warm"),
        (texts("1", "2"), {"result": [1, 2]}, "1\n2"),
        (texts("Found one."), {"n": 1}, 'Found one.\n{"n":1}'),
        ([{"type": "resource", "resource": {"uri": "file:///a", "text": "hi"}}], None, "[resource file:///a]\nhi"),
        ([{"type": "resource_link", "uri": "file:///a", "name": "a"}], None, "[link file:///a, a]"),
        ([{"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="}], None, "[audio audio/wav: left out]"),
        ([{**IMAGE, "data": "not base64"}], None, "[image image/png: left out]"),
        ([{"type": "hologram", "size": 3}], None, '{"type":"hologram","size":3}'),
    ],
)
def test_the_text(content, structured, text):
    outcome = outcome_of({"content": content, "structuredContent": structured}, TOOL)
    assert (outcome.text, bool(outcome.notes)) == (text, "left out" in text or "hologram" in text)


def test_an_embedded_pdf_is_an_attachment():
    blob = {"uri": "file:///a.pdf", "mimeType": "application/pdf", "blob": base64.b64encode(b"%PDF-1.4 x").decode()}
    (file,) = outcome_of({"content": [{"type": "resource", "resource": blob}]}, TOOL).attachments
    assert (file.media_type, file.content(None)) == ("application/pdf", b"%PDF-1.4 x")


def test_an_output_schema_wants_structured_content_except_of_a_failure():
    tool = ServerTool({"name": "look", "outputSchema": {"type": "object"}})
    assert outcome_of({"content": texts("hi")}, tool).mismatch.endswith("It has no structured content.")
    assert outcome_of({"content": texts("no"), "isError": True}, tool).check is None


def test_a_text_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MCP_RESULT_CHARACTERS", 3)
    with pytest.raises(SchemaLabError, match="limit of 3 characters"):
        outcome_of({"content": texts("four")}, TOOL)


FAILURES = {
    "chat": "Error: No such city.",
    "responses": "Error: No such city.",
    "ollama": "Error: No such city.",
    "messages": '"is_error": true',
    "converse": '"status": "error"',
    "gemini": '{"error": "No such city."}',
}


@pytest.mark.parametrize("endpoint", FAILURES)
def test_a_failure_and_an_image_are_spelt_as_each_format_has_them(endpoint):
    def body(answer):
        result = outcome_of(answer, TOOL).result("c1")
        turns = (Turn.say("user", "Look."), Turn("assistant", (Call("c1", "look", "{}"),)), Turn("tool", (result,)))
        return json.dumps(wire.encode(Task(turns), providers.target("generic", "m", endpoint), "").body)

    assert FAILURES[endpoint] in body({"content": texts("No such city."), "isError": True})
    pictured = body({"content": [*texts("Rain."), IMAGE]})
    assert (pictured.count(IMAGE["data"]), pictured.count("Rain."), '\\"type\\"' in pictured) == (1, 1, False)
