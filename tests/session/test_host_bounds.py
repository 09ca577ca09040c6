"""What one request, and one batch, may cost a host."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from schemalab import probe, providers, wire
from schemalab.compare import drafting as comparing
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.task import Task
from schemalab.conversation.turns import Native, Turn
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile
from schemalab.probe import drafting as probing
from schemalab.session import hosting
from schemalab.session.access import Access
from schemalab.session.hosting.budget import Budget
from schemalab.session.session import Session
from schemalab.shrink import drafting as shrinking
from tests.attached import files_in, image
from tests.servers import completion, serve
from tests.sessions import send
from tests.shared_data import data_path

IMAGE = "https://files.test/large.pdf"
DEAR = {
    "chat": [
        ({"model": "dear", "n": 128, "max_tokens": 128000}, "only cheap"),
        ({"n": 2}, "1 choice a request, and n is 2"),
        ({"n": "2"}, "1 choice"),
        *(({"max_tokens": limit}, "from 1 to 500") for limit in (501, 0, -1, "9999", 1e9, True)),
        ({"max_tokens": 5, "max_completion_tokens": 9999}, "from 1 to 500"),
        ({"max_completion_tokens": 5}, "needs it as max_tokens"),
        ({"max_tokens": None}, "max_tokens=null"),
        ({"MAX_TOKENS": None}, "MAX_TOKENS"),
        ({"n_predict": -1}, "n_predict"),
        ({"models": ["dear"]}, "models"),
        ({"service_tier": "priority"}, "service_tier=priority"),
        ({"tools": [{"type": "openrouter:web_search", "parameters": {}}]}, "web_search"),
        ({"messages": [{"role": "user", "content": [{"image_url": {"url": IMAGE}}]}]}, "content/image_url"),
        ({"stop": "x" * 100_000}, "100,000 bytes"),
    ],
    "responses": [
        ({"max_output_tokens": 501}, "from 1 to 500"),
        ({"previous_response_id": "resp_1"}, "previous_response_id"),
        ({"conversation": "conv_1"}, "conversation"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, "item_reference"),
        ({"input": [{"id": "msg_1"}]}, "item_reference"),
        ({"input": [{"id": "msg_1", "type": None, "role": "user"}]}, "item_reference"),
        ({"input": [{"role": "user", "content": [{"type": "input_file", "file_id": "f"}]}]}, "file_id"),
        ({"tools": [{"type": "code_interpreter"}]}, "code_interpreter"),
    ],
    "messages": [
        ({"max_tokens": 501}, "from 1 to 500"),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "web_search"),
        ({"messages": [{"role": "user", "content": [{"type": "document", "source": {"url": IMAGE}}]}]}, "source"),
        ({"mcp_servers": [{"url": IMAGE}]}, "mcp_servers"),
    ],
    "gemini": [
        ({"generationConfig": {"candidateCount": 8}}, "1 choice"),
        ({"generation_config": {"max_output_tokens": 501}}, "from 1 to 500"),
        ({"generation_config": [{"max_output_tokens": 501}]}, "max_output_tokens"),
        ({"generationConfig": {"responseModalities": ["TEXT", "IMAGE"]}}, "IMAGE"),
        ({"cachedContent": "cachedContents/1"}, "cachedContent"),
        ({"tools": [{"googleSearch": {}}]}, "googleSearch"),
        ({"contents": {"parts": {"file_data": {"file_uri": IMAGE}}}}, "file_data"),
    ],
    "converse": [
        ({"inferenceConfig": {"maxTokens": 501}}, "from 1 to 500"),
        ({"additionalModelRequestFields": {"max_tokens": 9999}}, "additionalModelRequestFields"),
        ({"toolConfig": {"tools": [{"systemTool": {"name": "nova_grounding"}}]}}, "systemTool"),
    ],
    "ollama": [
        ({"options": {"num_predict": -1}}, "from 1 to 500"),
        ({"options": {"num_ctx": 1_000_000}}, "num_ctx"),
        ({"Model": "dear"}, "Model"),
        ({"Options": None}, "Options"),
        ({"keep_alive": -1}, "keep_alive"),
    ],
}


@pytest.fixture
def server():
    with serve(lambda request: request.reply(completion("a"))) as running:
        yield running


def visit(server, endpoint="chat", requests=100, **bounds):
    listed = hosting.Listed("Class", base_url=server.url, **{"model": "cheap", "max_tokens": 500} | bounds)
    host = hosting.Host(hosting.HostConfig((listed,), requests))
    session = Session(host.visitor("ada"), Access(host, "ada"))
    session.workspace.server.preset, session.workspace.server.endpoint = "Class", endpoint
    return session


def refusal(session, **extra):
    session.workspace.server.extra = json.dumps(extra)
    send(session, session.workspace.output)
    return session.remarks.get("test", "")


def test_every_format_is_tried():
    assert DEAR.keys() == wire.FORMATS.keys()


@pytest.mark.slow
@pytest.mark.parametrize(("endpoint", "extra", "words"), [(name, *case) for name in DEAR for case in DEAR[name]])
def test_a_dear_request_is_refused_by_name_and_costs_nothing(server, endpoint, extra, words):
    session = visit(server, endpoint)
    assert words in refusal(session, **extra)
    assert (server.requests, session.access.host.budget.remaining("ada")) == ([], 100)


@pytest.mark.parametrize("endpoint", DEAR)
@pytest.mark.parametrize("page", ["output", "tools"])
def test_a_plain_request_goes_as_shown_with_the_ceiling_and_another_model_does_not(server, endpoint, page):
    session = visit(server, endpoint)
    draft = getattr(session.workspace, page)
    shown = session.prepare(draft).encoded
    assert list(wire.cost_of(shown.request).token_limits.values()) == [500]
    assert any("ceiling of 500" in note for note in shown.notes)
    send(session, draft)
    assert [json.loads(request.body) for request in server.requests] == [shown.body]
    session.workspace.server.model = "dear"
    assert "only cheap" in refusal(session)
    assert len(server.requests) == 1


def test_each_bound_can_be_lifted(server):
    bounds = {"models": ("*",), "max_tokens": 9000, "max_choices": 2, "max_request_bytes": 300_000}
    session = visit(server, allow_fields=("service_tier", "tools"), **bounds)
    extra = {"model": "dear", "n": 2, "max_tokens": 9000, "service_tier": "priority", "stop": "x" * 200_000}
    assert refusal(session, tools=[{"type": "web_search", "size": "high"}], **extra) == ""
    assert json.loads(server.requests[0].body).items() >= extra.items()


@pytest.mark.parametrize("endpoint", wire.FORMATS)
def test_a_host_may_admit_uploaded_files_and_then_still_no_url(server, endpoint):
    def sending(attachment, **bounds):
        session = visit(server, **bounds)
        session.workspace.server.endpoint, session.workspace.output.attachments = endpoint, (Attachment.of(attachment),)
        session.save()
        return refusal(session)

    picture = image(side=200)
    assert "takes no attachments" in sending(image())
    assert "100,000 bytes" in sending(picture, allow_fields=("messages", "input", "contents"))
    assert "1,000 bytes of files" in sending(picture, max_attachment_bytes=1000)
    if endpoint != "ollama":
        url = "s3://bucket/a.png" if endpoint == "converse" else IMAGE.replace("pdf", "png")
        assert "no file by its URL" in sending(url, max_attachment_bytes=200_000)
    assert not server.requests
    assert sending(picture, max_attachment_bytes=200_000) == ""
    assert files_in(server.requests[0].body) == [picture]


def test_a_raw_body_without_a_limit_gets_the_ceiling_and_must_name_its_model(server):
    client = visit(server).client("shrink")
    client.send(wire.Request("chat", {"model": "cheap", "messages": []}))
    assert json.loads(server.requests[0].body)["max_tokens"] == 500
    with pytest.raises(SchemaLabError, match="only cheap"):
        client.send(wire.Request("chat", {"messages": []}, url_model="cheap"))


def test_only_the_listed_models_are_offered():
    with serve(lambda request: request.reply({"data": [{"id": "dear"}, {"id": "fair"}]})) as server:
        session = visit(server, models=("fair",))
        session.catalogue.fetch(session.workspace.server)
    assert session.catalogue.model_ids(session.workspace.server) == ["cheap", "fair"]
    assert [model.id for model in session.catalogue.listing(session.workspace.server).models] == ["fair"]


@pytest.mark.parametrize("folder", ["streams", "recorded/replies"])
def test_real_replies_may_be_sent_back(folder):
    refused = {}
    for path in data_path(folder).iterdir():
        reply = wire.decode_body(path.read_bytes()).reply() if not re.search("expected|builtin", path.name) else None
        if reply and reply.items:
            turn = Turn("assistant", (), Native(reply.endpoint, reply.items))
            request = wire.encode(Task((turn,)), providers.Target("generic", "m", reply.endpoint)).request
            refused[path.name] = wire.cost_of(request).other_fields
    assert len(refused) > 10
    assert {name: fields for name, fields in refused.items() if fields} == {}


def test_a_batch_that_will_not_fit_says_so_and_sends_nothing(server):
    session = visit(server, requests=2)
    session.workspace.compare.repeats = 3
    pasted = RequestFile.of(wire.Request("chat", {"model": "cheap", "messages": []}))
    for start in (
        comparing.start,
        lambda it: probing.start(it, probe.plan(["chat"])),
        lambda it: shrinking.start(it, pasted, 3),
    ):
        with pytest.raises(SchemaLabError, match="leaves you 2"):
            start(session)
    assert (server.requests, session.batches) == ([], {})


def test_a_comparison_with_one_unlisted_model_does_not_start(server):
    session = visit(server)
    session.workspace.compare.candidates = [comparing.choice_of(session, model) for model in ("cheap", "dear")]
    with pytest.raises(SchemaLabError, match="only cheap"):
        comparing.start(session)


@pytest.mark.slow
@pytest.mark.parametrize("endpoint", DEAR)
def test_a_whole_probe_keeps_within_the_bounds(server, endpoint):
    session = visit(server, endpoint, max_tokens=50)
    probing.start(session, probe.plan([endpoint]))
    running = probing.latest(session)
    running.wait()
    assert "host" not in running.error + running.batch.halt_reason
    assert server.requests


def test_replicas_never_overspend_and_a_restart_forgets_nothing(tmp_path):
    path = tmp_path / "budgets.sqlite3"
    config = hosting.HostConfig(visitor_requests=15, total_requests=20, budget_file=str(path))

    def attempt(visitor):
        with suppress(SchemaLabError):
            return Budget(config).spend(visitor) or visitor

    with ThreadPoolExecutor(8) as pool:
        admitted = list(filter(None, pool.map(attempt, ["user lovelace"] * 20 + ["user hopper"] * 20)))
    assert len(admitted) == 20
    assert admitted.count("user lovelace") <= 15
    assert Budget(config).remaining("user newcomer") == 0
    assert b"lovelace" not in path.read_bytes()


def test_a_budget_file_that_cannot_be_used_stops_the_start_and_any_request(server, tmp_path):
    session = visit(server)
    (tmp_path / "home" / "budgets.sqlite3").write_text("no database" * 100)
    assert "budget file" in refusal(session)
    assert server.requests == []
    with pytest.raises(SchemaLabError, match=r"budgets\.sqlite3 cannot be used"):
        visit(server)
