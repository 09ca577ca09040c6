"""A result belongs to its input."""

import json

import msgspec
import pytest

from schemalab import probe
from schemalab.doctor.finding import Measurement
from schemalab.probe import drafting as probing
from schemalab.session import actions, freshness, pasted_request, workspace_file
from schemalab.session.basis import Basis
from schemalab.session.drafts import CUSTOM, DoctorDraft
from tests.servers import completion, serve
from tests.sessions import new_session, send


def body(prompt="Hi", model="m", **fields):
    return json.dumps({"model": model, "messages": [{"role": "user", "content": prompt}], **fields})


TO_ANTHROPIC = f"curl https://api.anthropic.com/v1/messages -d '{body(max_tokens=9)}'"
TO_OPENAI = f"curl https://api.openai.com/v1/chat/completions -d '{body()}'"


def taken_for(draft):
    target = pasted_request.read(draft)[1]
    return target.provider, target.endpoint


def listing(*models):
    return serve(
        lambda handler: handler.reply(
            {"data": [{"id": model} for model in models]} if handler.command == "GET" else completion("a")
        )
    )


def test_a_label_names_what_changed_and_a_source_that_is_no_longer_chosen():
    then = Basis.of({"the schema": "a", "the server": 1, "the model": 1}, "m on A")
    assert then.staleness(then, "this") == ""
    edited = Basis.of({"the schema": "b", "the server": 1, "the model": 1}, "m on A")
    assert then.staleness(edited, "this") == "The schema has changed since this."
    moved = Basis.of({"the schema": "b", "the server": 2, "the model": 2}, "n on B")
    expected = "The schema, the server and the model have changed since this, which came from m on A."
    assert then.staleness(moved, "this") == expected


def test_a_repair_keeps_its_target_through_edits_but_not_for_the_next_paste():
    error = "messages.0.content: Input should be a valid list"
    draft = pasted_request.repaired(DoctorDraft("request", TO_OPENAI, error), TO_OPENAI)
    draft.request = TO_ANTHROPIC
    assert taken_for(draft) == ("anthropic", "messages")

    sent_to = msgspec.structs.replace(pasted_request.read(draft)[1], provider="vllm", endpoint="messages", model="m")
    draft = pasted_request.draft_of(body(), error, sent_to)
    draft = pasted_request.repaired(draft, body(top_p=1))
    draft.request = body(top_p=0.5)
    assert taken_for(draft) == ("vllm", "messages")
    for other in (body("Another request"), body(model="n")):
        draft.request = other
        assert taken_for(draft) == taken_for(DoctorDraft("request", other)) != ("vllm", "messages")


def test_a_choice_stands_while_detection_would_say_the_same():
    draft = DoctorDraft("request", body())
    pasted_request.choose(draft, "vllm")
    pasted_request.choose(draft, endpoint="messages")
    draft = pasted_request.repaired(draft, body(top_p=1))
    draft.request = body("Reworded")
    assert taken_for(draft) == ("vllm", "messages")
    draft.request = TO_OPENAI
    assert taken_for(draft) == ("openai", "chat")
    draft.request = body()
    pasted_request.detect_again(draft)
    assert taken_for(draft) == taken_for(DoctorDraft("request", body()))


def test_a_request_of_no_known_format_can_be_given_one():
    draft = DoctorDraft("request", '{"top_p": 1}')
    assert pasted_request.lacks_format(draft)
    pasted_request.choose(draft, endpoint="responses")
    assert taken_for(draft)[1] == "responses"
    assert not pasted_request.lacks_format(DoctorDraft("request", "{"))


@pytest.mark.parametrize(
    ("request_text", "expected"), [(TO_ANTHROPIC, ("anthropic", "messages")), (body(), ("vllm", "chat"))]
)
def test_a_version_1_doctor_keeps_only_what_can_belong_to_its_request(request_text, expected):
    doctor = {"subject": "request", "request": request_text, "provider": "vllm", "endpoint": "chat"}
    stored = {"format": workspace_file.FORMAT, "version": 1, "doctor": doctor}
    draft = workspace_file.from_file(json.dumps(stored).encode()).workspace.doctor
    assert taken_for(draft) == expected
    draft.request = TO_OPENAI
    assert taken_for(draft) == ("openai", "chat")


@pytest.mark.parametrize("chosen", ["", "a2"])
def test_a_model_stays_with_its_server(chosen):
    with listing("a1", "a2") as first, listing("b1") as second:
        session = new_session(url=first.url, model=chosen)
        server, catalogue = session.workspace.server, session.catalogue
        catalogue.fetch(server)
        catalogue.move(server, CUSTOM, second.url)
        assert catalogue.model(server) not in ("a1", "a2")
        catalogue.fetch(server)
        assert send(session, session.workspace.output).target.model == "b1"
        catalogue.move(server, CUSTOM, first.url)
        assert (server.model, catalogue.model(server)) == (chosen, chosen or "a1")


def test_a_model_that_was_typed_before_the_address_or_that_both_servers_list_stays():
    with listing("other", "typed") as first, listing("other", "typed") as second:
        session = new_session(preset=CUSTOM, model="typed")
        server, catalogue = session.workspace.server, session.catalogue
        for url in (first.url, second.url):
            catalogue.move(server, CUSTOM, url)
            catalogue.fetch(server)
            assert catalogue.model(server) == "typed"


def test_an_answer_is_labelled_until_its_input_is_back():
    session = new_session()
    draft = session.workspace.output
    run, prompt = send(session, draft), draft.prompt
    assert freshness.answer_staleness(session, run, draft) == ""
    draft.prompt = "Another"
    assert freshness.answer_staleness(session, run, draft) == "The prompt has changed since this answer."
    draft.prompt = prompt
    actions.choose_preset(session, CUSTOM)
    assert "came from shannon-3 on Sandbox" in freshness.answer_staleness(session, run, draft)
    actions.choose_preset(session, "sandbox")
    assert freshness.answer_staleness(session, run, draft) == ""


def probed(session, endpoint):
    probing.start(session, probe.plan([endpoint], ["json_schema"]))
    assert probing.latest(session).wait(60)


def test_a_probe_under_a_fault_is_shown_but_is_no_evidence():
    session = new_session()
    session.access.fault = "violation"
    probed(session, "chat")
    assert list(probing.measurements(session)) == [("json_schema", "chat")]
    assert session.catalogue.measured(session.workspace.server) == ()
    session.access.fault = ""
    assert probing.measurements(session) == {}
    probed(session, "chat")
    assert [each.result for each in session.catalogue.measured(session.workspace.server)] == ["enforced"]


def test_version_1_evidence_loses_what_was_measured_under_a_fault():
    session = new_session()
    session.access.fault = "violation"
    probed(session, "chat")
    today = probing.latest(session).seen[0].measurement.date
    stored = [Measurement("json_schema", endpoint, "ignored", today) for endpoint in ("chat", "responses")]
    session.store.keep_note("measured sandbox shannon-3", msgspec.json.encode(stored))
    assert session.catalogue.measured(session.workspace.server) == (stored[1],)
