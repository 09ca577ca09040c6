"""What released versions stored. These files are never edited: docs/formats.md says why."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import msgspec
import pytest

from schemalab import wire
from schemalab.history.store import Filter, Store
from schemalab.lessons.course import Course
from schemalab.lessons.library import load_library, read_lesson
from schemalab.session import actions, fixing, pasted_request, stepper, transfer, workspace_file
from schemalab.text import folding
from tests.attached import files_in
from tests.history.recording import chat, listed, record
from tests.lessons.studying import begin, solve
from tests.sessions import file_of, new_session, send

SAMPLES = Path(__file__).with_name("samples")


def holds(now, then):
    """Later versions may add fields, but lose none."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items() if name != "version")
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture
def session(tmp_path):
    return new_session(Store.open(Path(shutil.copy(SAMPLES / "history-1.sqlite3", tmp_path))))


def test_a_version_1_workspace_opens_whole_as_a_file_a_link_and_saved_drafts(session):
    stored = (SAMPLES / "workspace-1.json").read_bytes()
    link = (SAMPLES / "link-1.txt").read_text().strip()
    for workspace in (
        workspace_file.from_file(stored).workspace,
        workspace_file.from_link(link).workspace,
        session.workspace,
    ):
        then = json.loads(stored)
        assert list(workspace.output.conversation.turns) == then["output"].pop("history")
        assert [stepper.message_for(workspace.tools, stepper.round_in_view(workspace.tools))] == list(
            then["tools"].pop("messages").values()
        )
        target = pasted_request.read(workspace.doctor)[1]
        assert (target.provider, target.endpoint) == (then["doctor"].pop("provider"), then["doctor"].pop("endpoint"))
        assert (then["compare"].pop("prompts"), then["compare"].pop("one_per_line")) == ("One\nTwo", True)
        assert [case.prompt for _, case in sorted(workspace.compare.cases.items())] == ["One", "Two"]
        assert holds(json.loads(file_of(workspace)), then)
        assert (len(workspace.tools.conversation.branches), stepper.round_count(workspace.tools)) == (2, 2)
        assert "const" in fixing.standing(workspace.output.schema)[0].before


@pytest.mark.parametrize("way", ["file", "saved drafts"])
def test_a_version_1_request_keeps_its_images_over_an_edit_and_a_switch(way):
    stored, store = (SAMPLES / "workspace-1-images.json").read_bytes(), Store.in_memory()
    then = json.loads(stored)
    for page in ("output", "tools") if way == "saved drafts" else ():
        with store.writing() as database:
            database.execute("INSERT INTO notes VALUES (?, ?)", (f"draft {page}", json.dumps(then[page]).encode()))
    session = new_session(store)
    if way == "file":
        transfer.open_contents(session, workspace_file.from_file(stored))
    session.workspace.server.model, session.workspace.server.endpoint = "", "responses"
    for page in ("output", "tools"):
        draft, images = getattr(session.workspace, page), files_in(json.dumps(then[page]["imported"]).encode())
        assert not stepper.has_new_prompt(draft)
        assert files_in(unfolded_body(session, draft)) == images
        draft.prompt = "Another question"
        assert files_in(unfolded_body(session, draft)) == images[:1]
        send(session, draft)
        assert not stepper.has_new_prompt(draft)


def test_a_version_1_request_whose_blocks_ran_into_each_other_is_still_sent_as_it_was_pasted(session):
    def blocks(*texts):
        return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}} for text in texts]

    turn = {"role": "user", "content": blocks("12", "34")}
    body = {"model": "m", "max_tokens": 9, "system": blocks("A", "B"), "messages": [turn]}
    history = [
        {"role": "system", "parts": [{"type": "text", "text": "AB"}]},
        {"role": "user", "parts": turn["content"], "native": {"endpoint": "messages", "items": [turn]}},
    ]
    stored = json.loads((SAMPLES / "workspace-1-images.json").read_bytes())
    imported = {"endpoint": "messages", "body": body}
    stored["output"] |= {"system": "AB", "prompt": "1234", "history": history, "imported": imported}
    transfer.open_contents(session, workspace_file.from_file(json.dumps(stored).encode()))
    draft, session.workspace.server.endpoint = session.workspace.output, "messages"
    sent = session.prepare(draft).encoded.body
    assert (draft.system, draft.prompt) == ("A\nB", "12\n34")
    assert (sent["system"], sent["messages"]) == (body["system"], [turn])


def unfolded_body(session, draft):
    return folding.unfold_bytes(wire.serialise(session.prepare(draft).encoded.body), session.store.files.get)


def test_version_1_runs_open_and_give_their_request_again(session):
    entries, _ = session.store.find(Filter(source=["output", "tools"]))
    assert [entry.verdict for entry in entries] == ["text", "text", "calls", "valid", "rejected", "invalid"]
    for entry in entries:
        review = session.review(entry.id)
        assert review.verdict.kind == entry.verdict
        if actions.reopen(session, review) == "output":
            assert wire.serialise(session.prepare(session.workspace.output).encoded.body) == review.exchange.request
        else:
            assert session.workspace.tools.conversation.turns[-1].exchange_id == entry.id


def test_version_1_notes_open(session):
    (measured,) = session.catalogue.measured(session.workspace.server)
    assert (measured.feature, measured.result) == ("keyword:const", "ignored")
    assert Course(session).done(load_library().lessons["asking-for-json"]) == [0]


def test_version_1_lesson_work_opens_whole_and_stays_so_after_its_migration(tmp_path):
    path = Path(shutil.copy(SAMPLES / "history-1-lessons.sqlite3", tmp_path))
    with contextlib.closing(sqlite3.connect(path)) as database:
        notes = database.execute("SELECT name, value FROM notes WHERE name LIKE 'lesson %'").fetchall()
    assert len(notes) == 3
    for _ in range(2):
        course = Course(new_session(Store.open(path)))
        for name, note in notes:
            work, then = course.work(load_library().lessons[name.split()[2]]), json.loads(note)
            assert (sorted(work.done), work.gained, work.attempt) == (then["done"], then["gained"], then["attempt"])
            assert then["draft"].pop("history", []) == []
            assert holds(json.loads(msgspec.json.encode(work.draft)), then["draft"])
        assert (course.last_opened, course.session.visitor.trouble) == ("tool-loop", "")


@pytest.mark.slow
def test_a_version_1_lesson_can_be_passed():
    lesson = read_lesson("own", (SAMPLES / "lesson-1.md").read_bytes())
    solve(course := begin(lesson), lesson, len(lesson.plan.steps))
    assert course.is_passed(lesson)


@pytest.mark.parametrize("name", ["workspace-2.json", "link-2.txt", "history-2.sqlite3"])
def test_version_2_opens_whole_with_its_answers_and_ticks(tmp_path, name):
    if name.startswith("history"):
        session = new_session(Store.open(Path(shutil.copy(SAMPLES / name, tmp_path))))
        assert session.visitor.drafts.versions()[0].fields["/output/prompt"] == b'"Replaced by an example"'
    else:
        data = (SAMPLES / name).read_bytes()
        opened = workspace_file.from_link(data.decode().strip()) if "link" in name else workspace_file.from_file(data)
        transfer.open_contents(session := new_session(), opened)
    then = json.loads((SAMPLES / "workspace-2.json").read_bytes())
    del then["last_lesson"], then["compare"]["one_per_line"]
    assert (then["compare"].pop("prompts"), session.workspace.compare.cases) == ("", {})
    assert holds(json.loads(transfer.as_file(session)), then)
    workspace = session.workspace
    kinds = [session.review(draft.last_run).verdict.kind for draft in (workspace.output, workspace.tools)]
    assert (kinds, Course(session).done(load_library().lessons["asking-for-json"])) == (["invalid", "calls"], [0])


def test_version_3_keeps_its_conversations_and_they_can_go_on(tmp_path):
    store = Store.open(Path(shutil.copy(SAMPLES / "history-3.sqlite3", tmp_path)))
    record(store, chat("First", "One", "Second", "Two", "Third"))
    assert listed(store) == [("Third", 3), ("Second", 2), ("First", 1), ("Alone", 1)]


def test_version_5_lists_each_run_s_cause(tmp_path):
    store = Store.open(Path(shutil.copy(SAMPLES / "history-5.sqlite3", tmp_path)))
    assert [(entry.verdict, entry.cause) for entry in store.find(Filter())[0]] == [
        ("valid", "reply.reasoning-in-answer"),
        ("valid", ""),
    ]


@pytest.mark.parametrize("name", ["workspace-3.json", "link-3.txt", "history-4.sqlite3"])
def test_attachments_open_whole(tmp_path, name):
    if name.startswith("history"):
        session = new_session(Store.open(Path(shutil.copy(SAMPLES / name, tmp_path))))
    else:
        data = (SAMPLES / name).read_bytes()
        opened = workspace_file.from_link(data.decode().strip()) if "link" in name else workspace_file.from_file(data)
        transfer.open_contents(session := new_session(), opened)
    then = json.loads((SAMPLES / "workspace-3.json").read_bytes())
    if "link" in name:
        assert len(then.pop("files")) == 2
    assert holds(json.loads(transfer.as_file(session)), then)
    run = session.review(session.workspace.output.last_run)
    assert [each.title for each in run.composed.task.turns[-1].attachments] == ["dots.png", "note.pdf", "cat.jpg"]
