"""Attached files in the app: kept once, sent whole, and deleted with their last user."""

import json
import shlex
from functools import partial

import pytest

from schemalab import export, limits, wire
from schemalab.conversation.attachments import Attachment
from schemalab.history.recorder import Recorder
from schemalab.history.store import Store
from schemalab.session import actions, examples, pasted_request, stepper, transfer, workspace_file
from schemalab.session.attaching import Attached
from schemalab.session.drafts import ToolsDraft
from schemalab.text import folding
from tests.attached import b64, files_in, image, pdf
from tests.export import runners
from tests.servers import completion, serve
from tests.sessions import new_session, send


@pytest.fixture
def server():
    with serve(lambda handler: handler.reply(completion("{}"))) as running:
        yield running


@pytest.fixture
def session(server, tmp_path):
    return new_session(Store.open(tmp_path / "history.sqlite3"), server.url, model="m", stream=False)


def attached(session):
    draft = session.workspace.output
    return Attached(session, draft.attachments, partial(setattr, draft, "attachments"))


def attach(session, *files):
    return attached(session).add(partial(Attachment.of_bytes, data) for data in files)


def stored(session):
    return [data for (data,) in session.store.read("SELECT data FROM files")]


def sent_again(session, server):
    send(session, session.workspace.output)
    return files_in(server.requests[-1].body)


def test_many_requests_and_versions_keep_a_file_once(session, server, tmp_path):
    attach(session, document := pdf(1_000_000))
    for number, endpoint in enumerate(["chat", "responses", "messages", "gemini", "converse"] * 2):
        with session.replacing("edit"):
            session.workspace.output.prompt, session.workspace.server.endpoint = f"Question {number}", endpoint
        assert sent_again(session, server) == [document]
    session.store.wipe_log()
    assert (tmp_path / "history.sqlite3").stat().st_size < 1_400_000
    assert len(transfer.as_file(session)) < 1_400_000
    assert len(wire.serialise(session.prepare(session.workspace.output).encoded.body)) < 5000


def test_a_file_goes_with_its_last_user(session, server, tmp_path):
    attach(session, pdf())
    send(session, session.workspace.output)
    actions.load_example(session, "output", examples.output_names()[1])
    assert stored(session) == [pdf()]
    session.visitor.delete_runs(None)
    assert stored(session) == [pdf()]  # for Undo
    session.visitor.drafts.delete_versions()
    assert stored(session) == []
    assert all(pdf()[100:200] not in file.read_bytes() for file in tmp_path.glob("history.*"))


def test_a_file_outlasts_undo_a_restart_and_a_cleared_draft(session, server, tmp_path):
    attach(session, image())
    run = send(session, session.workspace.output)
    attached(session).remove(0)
    session.drafts.undo()
    assert sent_again(session, server) == [image()]
    attached(session).remove(0)
    assert sent_again(session, server) == []
    session.visitor.drafts.delete_versions()
    restarted = new_session(Store.open(tmp_path / "history.sqlite3"))
    actions.reopen(restarted, restarted.review(run.exchange.id))
    assert sent_again(restarted, server) == [image()]
    assert folding.unfold_bytes(run.exchange.request, restarted.store.files.get) == server.requests[0].body


def test_a_workspace_file_carries_the_files_and_a_link_says_that_it_does_not(session, server):
    attach(session, image(), pdf())
    send(session, session.workspace.output)
    transfer.open_contents(opened := new_session(), workspace_file.from_file(transfer.as_file(session)))
    assert sent_again(opened, server) == [image(), pdf()]

    link, left_out = transfer.as_link(session)
    assert "the attached files" in left_out
    transfer.open_contents(linked := new_session(), workspace_file.from_link(link))
    send(linked, linked.workspace.output)
    assert "Attach the file again" in linked.remarks["test"]
    assert len(server.requests) == 2
    attach(linked, image(), pdf())
    assert sent_again(linked, server) == [image(), pdf()]


def test_a_workspace_too_large_to_open_again_leaves_its_files_out(session, monkeypatch):
    monkeypatch.setattr(limits, "WORKSPACE_BYTES", 100_000)
    attach(session, pdf(90_000))
    assert transfer.left_out_of_file(session) == "the attached files"
    assert workspace_file.from_file(transfer.as_file(session)).workspace.output == session.workspace.output


def test_a_pasted_command_is_folded_and_its_image_survives_an_edit(session, server):
    part = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64(image())}", "detail": "high"}}
    body = {"model": "m", "messages": [{"role": "user", "content": [{"type": "text", "text": "What?"}, part]}]}
    session.workspace.doctor.request = f"curl {server.url}/chat/completions -d {shlex.quote(json.dumps(body))}"
    session.sync()
    assert len(session.workspace.doctor.request) < 400
    actions.open_pasted(session, pasted_request.read(session.workspace.doctor)[0], "generic")
    session.workspace.output.prompt = "Who?"
    send(session, session.workspace.output)
    assert json.loads(server.requests[0].body)["messages"][0]["content"] == [{"type": "text", "text": "Who?"}, part]


def test_an_exchange_that_was_recorded_whole_is_kept_folded(session, server):
    session.workspace.output.attachments = (Attachment.of(pdf(100_000)),)
    request = session.prepare(session.workspace.output).encoded.request
    exchange = session.access.client(session.workspace.server).send(request)
    Recorder(session.store, "watch").record(exchange)
    kept = session.store.get(exchange.id).exchange.request
    assert len(kept) < 5000
    assert folding.unfold_bytes(kept, session.store.files.get) == server.requests[0].body


@pytest.mark.slow
@pytest.mark.parametrize("kind", list(export.FORMATS))
def test_a_downloaded_export_runs_and_sends_the_whole_file(session, server, tmp_path, kind):
    attach(session, document := pdf(3_000_000))
    shown = export.export_draft(session, kind, session.workspace.output, loop=False)
    assert len(shown) < 30_000
    runners.run(kind, folding.unfold(shown, session.store.files.get), tmp_path)
    assert files_in(server.requests[0].body) == [document]


def test_a_visitors_files_are_bounded_and_the_oldest_make_room(server, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES_IN_MEMORY", 10_000)
    session = new_session(url=server.url, model="m", stream=False)
    (refusal,) = attach(session, *(pdf(4000, seed) for seed in range(3)))
    assert "Remove one" in refusal
    attached(session).remove(0)
    assert attach(session, pdf(4000, 2)) == []
    assert sorted(stored(session)) == sorted(sent_again(session, server)) == sorted([pdf(4000, 1), pdf(4000, 2)])


@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages"])
def test_the_sandbox_takes_files_and_says_that_it_cannot_see(endpoint):
    session = new_session(endpoint=endpoint)
    draft = session.workspace.output
    draft.prompt, draft.schema.mode = "What does this show?", "text"
    attach(session, image(), pdf())
    run = send(session, draft)
    assert "cannot see images" in run.reply.text
    assert "cannot see images" in run.blindness


def test_a_saved_result_keeps_its_image_over_a_restart(tmp_path):
    def call_then_answer(handler):
        call = {"id": "c", "type": "function", "function": {"name": "run_query", "arguments": "{}"}}
        handler.reply(completion("Done.") if b"tool_call_id" in handler.body else completion(tool_calls=[call]))

    with serve(call_then_answer) as model:
        session = new_session(Store.open(tmp_path / "history.sqlite3"), model.url, model="m", stream=False)
        send(session, draft := ToolsDraft(prompt="Look.", text='[{"name": "run_query"}]'))
        round_ = stepper.round_in_view(draft)
        stepper.edit_result(draft, round_, round_.waiting[0], attachments=(Attachment.of(image()),))
        stepper.save_result(draft, round_, round_.waiting[0])
        session.sync()
        restarted = new_session(Store.open(tmp_path / "history.sqlite3"))
        send(restarted, restarted.workspace.tools, from_start=True, rounds_run=1)
    assert [files_in(request.body) for request in model.requests] == [[], [], [image()]]


@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages", "gemini"])
def test_a_signed_url_is_sent_whole_and_its_token_is_not_kept(session, server, tmp_path, endpoint):
    session.workspace.server.endpoint = endpoint
    attached(session).add([partial(Attachment.of_url, url := "https://files.example/a.png?token=k7Qm29fqLx81Zp")])
    send(session, session.workspace.output)
    assert url.encode() in server.requests[0].body
    kept = [transfer.as_file(session), *(path.read_bytes() for path in tmp_path.glob("history.*"))]
    assert not any(b"k7Qm29fqLx81Zp" in each for each in kept)
