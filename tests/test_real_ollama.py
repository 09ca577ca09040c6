"""The client against Ollama with a small real model. Its wording varies, so these assert shapes."""

import json

import pytest

from schemalab import wire
from schemalab.client.models import fetch_models
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.turns import Conversation
from schemalab.doctor.body import request_findings
from schemalab.session import examples
from schemalab.session.drafts import OutputDraft
from tests.attached import image, pdf
from tests.sessions import new_session, send
from tests.wire.native import EXAMPLE_ROUND, QUESTION, WEATHER

both_ways = pytest.mark.parametrize("stream", [True, False])
both_endpoints = pytest.mark.parametrize("endpoint", ["ollama", "chat"])


@pytest.fixture
def session(real_ollama_url):
    return new_session(url=real_ollama_url, rules="ollama", model="smollm2-360m", temperature=0, max_tokens=64)


@both_ways
@both_endpoints
def test_a_schema_answer(session, endpoint, stream):
    session.workspace.server.endpoint, session.workspace.server.stream = endpoint, stream
    review = send(session, examples.output("Person"))
    assert (review.verdict.kind, review.reply.endpoint, review.reply.streamed) == ("valid", endpoint, stream)
    assert review.reply.usage.output_tokens > 0


@both_ways
@both_endpoints
def test_a_tool_round(session, endpoint, stream):
    server, draft = session.workspace.server, examples.tools("One call")
    server.endpoint, server.stream, draft.text = endpoint, stream, json.dumps([WEATHER])
    draft.system, draft.conversation = "", Conversation(((*EXAMPLE_ROUND, *QUESTION),))
    draft.prompt = EXAMPLE_ROUND[0].text
    first = send(session, draft)
    assert first.verdict.kind == "calls"
    server.max_tokens = 8
    second = send(session, draft)
    assert (second.exchange.status, second.gave_a_turn) == (200, True)
    assert second.exchange.request.count(first.reply.calls[0].id.encode()) == 2
    assert second.reply.usage.input_tokens > first.reply.usage.input_tokens


def test_the_model_table_tells_which_model_takes_tools(session):
    listing = fetch_models(session.access.connection(session.workspace.server))
    assert {model.id: model.reported.tools for model in listing.models} == {
        "smollm2-360m:latest": True,
        "no-tools:latest": False,
    }
    assert all(model.context for model in listing.models)


@both_endpoints
def test_a_retry_after_an_answer_that_was_cut_off(session, endpoint):
    server, draft = session.workspace.server, examples.output("Person")
    server.endpoint, server.max_tokens = endpoint, 4
    assert send(session, draft).verdict.kind == "cut_off"
    server.max_tokens = 64
    assert send(session, draft, retry=True).verdict.kind == "valid"


@pytest.mark.parametrize("endpoint", ["ollama", "chat", "responses", "messages"])
def test_an_image_is_accepted_and_the_loss_of_a_pdf_is_foretold(session, endpoint):
    server, draft = session.workspace.server, OutputDraft(prompt="Hi", attachments=(Attachment.of(image()),))
    server.endpoint, server.max_tokens = endpoint, 1
    assert send(session, draft).exchange.was_accepted
    prepared = session.prepare(draft := OutputDraft(prompt="Hi", attachments=(Attachment.of(pdf()),)))
    findings = request_findings(wire.layout_of(prepared.encoded.body, prepared.target))
    assert prepared.left_behind or findings[0].rule.startswith("ollama.document")
    assert send(session, draft).exchange.was_accepted == all(each.effect != "rejected" for each in findings)


@both_endpoints
def test_reasoning_is_not_asked_of_a_model_that_is_listed_without_it(session, endpoint):
    server, draft = session.workspace.server, OutputDraft(prompt="Say hello.")
    server.endpoint, server.reasoning, server.max_tokens = endpoint, "high", 4
    assert send(session, draft).verdict.kind == "rejected"
    session.catalogue.fetch(server)
    assert any("cannot reason" in note for note in session.prepare(draft).encoded.notes)
    assert send(session, draft).exchange.status == 200
