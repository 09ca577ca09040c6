import pytest
from pandas.testing import assert_frame_equal

from schemalab.compare import drafting, saving
from schemalab.compare.plan import MODES
from schemalab.compare.tables import failures_table, requests_table
from schemalab.errors import SchemaLabError
from schemalab.history.recorder import Recorder
from schemalab.history.store import Filter, Store
from schemalab.session import actions, comparison_note, freshness, transfer, workspace_file
from tests.servers import completion, serve
from tests.sessions import new_session


def compared(session, **grid):
    for name, value in grid.items():
        setattr(session.workspace.compare, name, value)
    drafting.start(session)
    comparison = drafting.latest(session)
    assert comparison.wait(60)
    return comparison


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.sqlite3"


def test_a_comparison_is_the_same_after_a_restart_and_knows_its_input(path):
    session = new_session(Store.open(path))
    live = compared(session, modes=list(MODES), repeats=2).results
    session.save()
    later = new_session(Store.open(path))
    results, basis = saving.load(later.store)
    assert_frame_equal(requests_table(results), requests_table(live))
    assert_frame_equal(failures_table(results), failures_table(live))
    assert (results.cut_short, basis.changes(drafting.basis_now(later))) == ("", [])
    later.workspace.output.schema.text = "{}"
    assert basis.changes(drafting.basis_now(later)) == ["the schema"]

    later.store.delete(results.trials[0].review.exchange.id)
    assert saving.load(later.store)[0].cut_short.startswith("Some of its runs are no longer in History. 7 of 8")
    later.store.delete(None)
    assert saving.load(later.store) is None


def test_what_had_finished_is_stored_while_the_rest_still_runs(path):
    def respond(handler):
        return handler.reply(completion("{}")) if handler is handler.server.requests[0] else handler.await_hang_up()

    with serve(respond) as server:
        session = new_session(Store.open(path), server.url)
        drafting.start(session)
        comparison = drafting.latest(session)
        while not (stored := saving.load(Store.open(path))):
            assert not comparison.wait(0.02)
        comparison.stop()
        assert comparison.wait(20)
    assert stored[0].cut_short.startswith("The app ended while this comparison ran. 1 of 15")
    assert saving.load(session.store)[0].cut_short.startswith("Stopped. 1 of 15")


def test_a_version_1_run_is_listed_and_opened_with_the_comparisons_verdict(path):
    store = Store.open(path)
    with serve(lambda handler: handler.reply(completion('{"name": 1}'))) as server:
        session = new_session(url=server.url)
        results = compared(session, modes=["prompt", "json_object"], repeats=1).results
    for trial in results.trials:
        Recorder(store, "compare").record(trial.review.exchange)  # with no snapshot, as version 1 did
    assert {entry.verdict for entry in store.find(Filter())[0]} == {"text", "valid"}
    later = new_session(store)
    verdicts = [(entry.verdict, later.review(entry.id).verdict.kind) for entry in store.find(Filter())[0]]
    assert verdicts == [("invalid", "invalid")] * 2


@pytest.mark.parametrize("fault", ["", "violation", "bad_arguments"])
def test_history_gives_each_run_the_comparisons_verdict_also_when_reopened(fault):
    session = new_session()
    session.access.fault = fault
    results = compared(session, modes=list(MODES), endpoints=["chat", "messages"], repeats=1).results
    listed = {entry.id: entry.verdict for entry in session.store.find(Filter())[0]}
    assert listed == {trial.review.exchange.id: trial.verdict.kind for trial in results.trials}
    assert ("invalid" if fault == "violation" else "valid") in listed.values()
    written = session.workspace.output.schema.text
    for run_id, kind in listed.items():
        run = session.review(run_id)
        page = actions.reopen(session, run)
        draft = getattr(session.workspace, page)
        assert session.review(draft.last_run).verdict.kind == kind
        assert session.prepare(draft, from_start=True).encoded.body == run.body
        assert session.workspace.output.schema.text == written
        assert freshness.answer_staleness(session, run, draft) == ""


def on_screen(session):
    live = drafting.latest(session)
    return live.results if live else saving.load(session.store, comparison_note.name_for(session.workspace.compare))[0]


def test_a_workspace_carries_the_comparison_and_undo_brings_back_ones_own():
    author, reader = new_session(), new_session()
    theirs, own = compared(author, repeats=2).results, compared(reader, repeats=1).results
    transfer.open_contents(reader, workspace_file.from_file(transfer.as_file(author)))
    third = new_session()
    transfer.open_contents(third, workspace_file.from_file(transfer.as_file(reader)))
    for session in (reader, new_session(reader.store), third):
        assert_frame_equal(requests_table(on_screen(session)), requests_table(theirs))
    reader.drafts.undo()
    assert on_screen(reader) is own
    assert compared(third, repeats=1).results is on_screen(third)


def test_a_download_that_has_no_room_for_the_comparison_says_so(monkeypatch):
    session = new_session()
    before = transfer.file_basis(session)
    compared(session, repeats=1)
    assert (transfer.left_out_of_file(session), transfer.file_basis(session) == before) == ("", False)
    monkeypatch.setattr("schemalab.limits.WORKSPACE_BYTES", len(transfer.as_file(session)) - 1)
    assert transfer.left_out_of_file(session) == "the comparison"
    assert workspace_file.from_file(transfer.as_file(session)).comparison is None


def test_a_workspace_whose_comparison_was_edited_says_so():
    session = new_session()
    compared(session, repeats=1)
    contents = workspace_file.from_file(transfer.as_file(session))
    contents.comparison["rows"].pop()
    transfer.open_contents(session, contents)
    with pytest.raises(SchemaLabError, match="damaged"):
        on_screen(session)


def test_what_a_full_disk_refused_is_stored_once_there_is_room(path):
    session = new_session(Store.open(path))
    session.store.read("CREATE TRIGGER full BEFORE INSERT ON runs BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    live = compared(session, repeats=2).results
    assert ("disk is full" in session.visitor.trouble, saving.load(session.store)) == (True, None)
    session.store.read("DROP TRIGGER full")
    session.sync()
    assert session.visitor.trouble == ""
    assert_frame_equal(requests_table(on_screen(new_session(Store.open(path)))), requests_table(live))


def test_a_credential_in_a_url_names_no_model_and_works_again_once_it_is_pasted():
    choices = [completion(text)["choices"][0] | {"index": index} for index, text in enumerate(["{}", "Sure!"])]
    with serve(lambda handler: handler.reply({"choices": choices})) as server:
        url = f"{server.url}?code=abc123def456"
        session = new_session(url=url, model="m")
        session.workspace.compare.candidates = drafting.chosen(session)
        session.save()
        assert "abc123" not in str(list(drafting.offered(session)))
        restarted = new_session(session.store, url)
        trials = compared(restarted, repeats=1).results.trials
    assert {request.path.partition("?")[2] for request in server.requests} == {"code=abc123def456"}
    assert {trial.answer for trial in trials} == {"{}\n\nSure!"}
