import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab import providers, wire
from schemalab.conversation.task import ToolChoice
from schemalab.conversation.turns import Call, Conversation, Native, Result, Turn
from schemalab.errors import SchemaLabError
from schemalab.session import examples, workspace_file
from schemalab.session.drafts import OutputDraft, SchemaDraft, ServerDraft, ToolsDraft, Workspace
from schemalab.session.opening import open_request
from tests.sessions import file_of, link_of, new_session, through_a_file

texts = st.text(max_size=12)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3))
objects = st.dictionaries(texts, values, max_size=3)
endpoints = st.sampled_from(providers.ENDPOINTS)
schemas = st.builds(
    SchemaDraft, st.sampled_from(["text", "json_object", "json_schema"]), texts, st.booleans(), objects.map(json.dumps)
)
servers = st.builds(
    ServerDraft,
    model=texts,
    endpoint=endpoints,
    stream=st.booleans(),
    temperature=st.none() | st.integers(0, 2) | st.floats(0, 2),
    max_tokens=st.none() | st.integers(0, 9999),
    extra=objects.map(json.dumps),
)


@st.composite
def conversations(draw):
    turns = [Turn.say("user", draw(texts))]
    for number in range(draw(st.integers(0, 2))):
        native = draw(st.none() | st.builds(Native, endpoints, st.tuples(objects)))
        turns.append(Turn("assistant", (Call(str(number), draw(texts), draw(texts)),), native))
        turns.append(Turn("tool", (Result(str(number), draw(texts), draw(st.booleans())),)))
    return Conversation((tuple(turns[:1]), tuple(turns)), draw(st.integers(0, 1)))


tool_drafts = st.builds(
    ToolsDraft,
    system=texts,
    prompt=texts,
    text=objects.map(lambda schema: json.dumps([{"name": "f", "parameters": schema}])),
    choice=st.sampled_from([None, ToolChoice("required"), ToolChoice("named", "f")]),
    schema=schemas,
    conversation=conversations(),
)
workspaces = st.builds(Workspace, servers, st.builds(OutputDraft, texts, texts, schemas), tool_drafts)


def requests_of(workspace):
    session = new_session()
    session.workspace = workspace
    return [wire.serialise(session.prepare(draft).encoded.body) for draft in (workspace.output, workspace.tools)]


@pytest.mark.slow
@given(workspaces)
def test_save_then_load_gives_the_same_request_bytes(workspace):
    for loaded in (
        through_a_file(workspace),
        workspace_file.from_link(link_of(workspace)).workspace,
    ):
        assert loaded == workspace
        assert requests_of(loaded) == requests_of(workspace)


@pytest.mark.slow
@given(workspaces, st.sampled_from([0, 1]), objects)
def test_an_opened_request_is_sent_unchanged_even_after_saving(workspace, which, unknown):
    body = json.loads(requests_of(workspace)[which]) | {"model": "m", "unknown": unknown}
    page = open_request(workspace, wire.Request(workspace.server.endpoint, body))
    assert requests_of(through_a_file(workspace))[page == "tools"] == wire.serialise(body)


@given(st.data())
def test_a_damaged_file_or_link_opens_or_gives_a_message(data):
    workspace = examples.first_workspace()
    for text, read in (
        (file_of(workspace), workspace_file.from_file),
        (link_of(workspace), workspace_file.from_link),
    ):
        start = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.binary(max_size=3) if isinstance(text, bytes) else texts)
        try:
            outcome = read(text[:start] + noise + text[start + data.draw(st.integers(0, 40)) :])
        except SchemaLabError as error:
            outcome = str(error)
        assert isinstance(outcome, workspace_file.Contents) or "workspace" in outcome or "link" in outcome


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again(encoding):
    workspace = examples.first_workspace()
    assert (
        workspace_file.from_file(file_of(workspace).decode().replace("\n", "\r\n").encode(encoding)).workspace
        == workspace
    )


def test_a_newer_version_and_a_foreign_file_are_named():
    with pytest.raises(SchemaLabError, match="newer Schema Lab"):
        workspace_file.from_file(
            json.dumps({"format": workspace_file.FORMAT, "version": workspace_file.VERSION + 1}).encode()
        )
    with pytest.raises(SchemaLabError, match="not a Schema Lab workspace"):
        workspace_file.from_file(b'{"type": "object"}')


def test_a_large_workspace_has_no_link():
    with pytest.raises(SchemaLabError, match="Download it instead"):
        link_of(Workspace(output=OutputDraft(prompt=str(7**4000) * 2 + str(3**8000) + str(11**4000) + str(13**3500))))
