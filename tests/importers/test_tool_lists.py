import json

import pytest

from schemalab.importers.recognise import tools_from
from schemalab.text.document import DocumentError

SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}}
RESULT = {"tools": [{"name": "search", "description": "Find\ndef x(): pass", "inputSchema": SCHEMA}]}
RPC = json.dumps({"jsonrpc": "2.0", "id": 1, "result": RESULT})


@pytest.mark.parametrize("text", [json.dumps(RESULT), RPC, f"event: message\ndata: {RPC}\n\n", repr(RESULT["tools"])])
def test_an_mcp_result_is_read_in_any_wrapping(text):
    imported = tools_from(text)
    assert imported.tools == [{"name": "search", "description": "Find\ndef x(): pass", "parameters": SCHEMA}]
    assert (imported.kind, imported.notes) == ("an MCP tool list", ())


def test_names_become_legal_and_unique_and_each_change_is_noted():
    wishes = ["files.read", "files_read", "поиск", "café", "9", "x" * 70, "x" * 71]
    imported = tools_from(
        json.dumps({"tools": [{"name": n, "inputSchema": SCHEMA} for n in wishes], "nextCursor": "2"})
    )
    names = [tool["name"] for tool in imported.tools]
    assert names == ["files_read", "files_read_2", "tool", "cafe", "tool_9", "x" * 64, "x" * 62 + "_2"]
    assert len(imported.notes) == len(wishes) + 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"tools": [\n{"name": "a"},\n{"inputSchema": {}}]}', "line 3: this tool has no name"),
        ('[{"name": "a",\n"inputSchema": 3}]', "line 2: a tool's schema"),
        ('{"type": "object"}', "expected an MCP"),
        ('{"tools": []}', "no tool"),
    ],
)
def test_bad_input_is_named(text, message):
    with pytest.raises(DocumentError, match=message):
        tools_from(text)
