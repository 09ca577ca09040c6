import sqlite3
import threading

import pytest

from schemalab import limits
from schemalab.conversation.turns import Result
from schemalab.history.store import Store
from schemalab.lessons.course import Course
from schemalab.lessons.library import load_library
from schemalab.session import actions, stepper, transfer, workspace_file
from schemalab.session.access import Access
from schemalab.session.saving import saved, texts
from schemalab.session.session import Session
from tests.servers import completion, serve
from tests.sessions import finish, new_session, send

LESSON = load_library().lessons["asking-for-json"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.sqlite3"


def another_tab(session):
    return Session(session.visitor, Access())


def type_prompt(session, *steps):
    for text in steps:
        session.workspace.output.prompt = text
        session.sync()


def kept(session):
    versions = session.visitor.drafts.versions()
    return [texts.work_in(path, value) for version in versions for path, value in version.fields.items()]


@pytest.mark.parametrize("other", ["tab", "process"])
def test_where_two_changed_one_field_the_later_stands_and_the_other_is_a_version(path, other):
    first = new_session(Store.open(path))
    second = another_tab(first) if other == "tab" else new_session(Store.open(path))
    first.workspace.output.system = "Only the first"
    type_prompt(first, "First")
    type_prompt(second, "Second")
    first.sync()
    for session in (first, second):
        assert (session.workspace.output.system, session.workspace.output.prompt) == ("Only the first", "Second")
        assert "First" in kept(session)
    assert "Both texts are kept" in second.drafts.notices()[0]
    assert "Changed in another tab" in first.drafts.notices()[0]


def test_each_tab_keeps_its_connection_and_none_is_saved_with_anothers_model():
    first = new_session()
    second = another_tab(first)
    first.workspace.server.preset, first.workspace.server.model = "openai", "gpt-4o"
    first.sync()
    second.workspace.server.model = "shannon-2-pro"
    second.sync()
    first.sync()
    chosen = [(tab.workspace.server.preset, tab.workspace.server.model) for tab in (first, another_tab(first))]
    assert chosen == [("openai", "gpt-4o"), ("sandbox", "shannon-2-pro")]


def test_undoing_a_lessons_sidebar_leaves_a_connection_that_was_chosen_since():
    session = new_session()
    Course(session).open(load_library().lessons["reading-a-rejection"])
    actions.choose_preset(session, "openai")
    session.workspace.server.model = "gpt-4o"
    session.drafts.undo()
    assert (session.workspace.server.preset, session.workspace.server.model) == ("openai", "gpt-4o")


def test_typing_leaves_a_version_for_a_first_or_a_large_erasure_and_none_for_each_key():
    session, start = new_session(), "A sentence that is long enough to edit"
    type_prompt(session, start)
    session.visitor.drafts.delete_versions()
    session = another_tab(session)
    type_prompt(session, f"{start}, and", f"{start}, and more")
    assert kept(session) == []
    type_prompt(session, f"{start}, and mor", f"{start}, and mo", f"{start}, and most", "Other")
    assert kept(session) == [f"{start}, and most", f"{start}, and more"]


def test_versions_are_bounded_and_typing_pushes_out_none_that_an_action_left():
    session = new_session()
    type_prompt(session, "Mine")
    actions.load_example(session, "output", "Tree")
    type_prompt(session, *(f"{number} " * 20 for number in range(limits.VERSIONS + 20)))
    assert len(session.visitor.drafts.versions()) == limits.VERSIONS + 1
    type_prompt(session, *(letter * (limits.VERSION_BYTES_IN_MEMORY // 3) for letter in "abcde"))
    assert [text[0] for text in kept(session)[:2]] == ["d", "c"]
    assert len(session.visitor.drafts.versions()) == 3
    assert "Mine" in kept(session)


def test_a_failed_write_is_tried_again_with_no_click_and_loses_no_version(path, monkeypatch):
    monkeypatch.setattr(saved, "_RETRY_SECONDS", 0.01)
    session = new_session(Store.open(path))
    session.store.read(f"PRAGMA max_page_count = {session.store.read('PRAGMA page_count')[0][0]}")
    type_prompt(session, "a" * 50_000, "b" * 50_000)
    assert "full" in session.visitor.trouble
    assert another_tab(session).workspace.output.prompt == "b" * 50_000
    session.store.read("PRAGMA max_page_count = 100000")
    for _ in range(2000):
        if not session.visitor.trouble:
            break
        threading.Event().wait(0.01)
    restarted = new_session(Store.open(path))
    assert restarted.workspace.output.prompt == "b" * 50_000
    assert "a" * 50_000 in kept(restarted)


def test_a_damaged_field_is_reported_and_its_draft_becomes_a_version(path):
    type_prompt(new_session(Store.open(path)), "Mine")
    with sqlite3.connect(path) as database:
        database.execute("UPDATE fields SET value = '{damaged' WHERE path = '/output/system'")
    session = new_session(Store.open(path))
    assert "cannot be read" in session.visitor.trouble
    assert "Mine" in kept(session)


def test_a_reply_does_not_land_in_a_draft_that_has_taken_the_place_of_its_own():
    go_on = threading.Event()
    with serve(lambda request: go_on.wait(20) and request.reply(completion("Late"))) as server:
        session = new_session(url=server.url, model="m")
        session.send("tools", session.workspace.tools)
        run = session.workspace.tools.last_run
        actions.load_example(another_tab(session), "tools", "A chain")
        go_on.set()
        finish(session)
    assert (stepper.round_count(session.workspace.tools), session.workspace.tools.last_run) == (0, "")
    assert "History" in session.remarks["tools"]
    assert session.review(run).reply.text == "Late"


def test_a_result_that_was_sent_leaves_no_version_and_a_branch_switch_can_be_undone(sandbox_url):
    session = new_session(url=sandbox_url, rules="shannon")
    draft = session.workspace.tools
    send(session, draft)
    round_ = stepper.round_in_view(draft)
    call = round_.reply.calls[0]
    draft.edits[stepper.call_key(draft, round_, call)] = Result(call.id, '{"sky": "hail"}')
    send(session, draft)
    assert kept(session) == []
    draft.prompt = "What is the weather in Oslo?"
    send(session, draft, from_start=True)
    actions.switch_branch(session, draft, 0)
    assert "Oslo" not in draft.prompt
    session.drafts.undo()
    assert (draft.prompt, draft.conversation.current) == ("What is the weather in Oslo?", 1)


@pytest.mark.parametrize("way", ["file", "link"])
def test_a_workspace_carries_answers_and_progress_to_another_app_and_takes_away_no_tick(sandbox_url, way):
    session, other = new_session(url=sandbox_url, rules="shannon"), new_session()
    answer = send(session, session.workspace.output)
    Course(session).work(LESSON).done[0] = Course(other).work(LESSON).done[2] = "an attempt"
    Course(session).draft(LESSON).prompt = "My own words"
    if way == "file":
        contents = workspace_file.from_file(transfer.as_file(session))
    else:
        contents = workspace_file.from_link(transfer.as_link(session)[0])
    transfer.open_contents(other, contents)
    shown = other.review(other.workspace.output.last_run)
    assert (shown.exchange, shown.verdict.kind) == (answer.exchange, "valid")
    assert (Course(other).done(LESSON), Course(other).draft(LESSON).prompt) == ([0, 2], "My own words")
    other.drafts.undo()
    assert (Course(other).done(LESSON), Course(other).draft(LESSON).prompt) == ([0, 2], LESSON.plan.start.prompt)


def test_a_link_leaves_out_answers_that_do_not_fit_and_says_so():
    noise = " ".join(str(number**7 % 99_991) for number in range(5000))
    with serve(lambda request: request.reply(completion(noise))) as server:
        session = new_session(url=server.url, model="m")
        send(session, session.workspace.output)
    link, left_out = transfer.as_link(session)
    assert (workspace_file.from_link(link).answers, left_out) == ((), "the answers")
