"""MCP servers on the Tools page, driven as the page drives them."""

import json
from concurrent import futures

import pytest

from schemalab import providers
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.task import ToolChoice
from schemalab.conversation.turns import Call, Result
from schemalab.errors import SchemaLabError
from schemalab.history.store import Store
from schemalab.mcp_servers.results import Outcome
from schemalab.mcp_servers.server import close_all
from schemalab.session import actions, fixing, stepper, transfer
from schemalab.session.access import Access
from schemalab.session.hosting import Host, HostConfig, load_config
from schemalab.session.mcp import connecting, listing, running
from schemalab.session.session import Session
from tests.attached import files_in, image
from tests.mcp_servers.support import FORCEABLE, TOKEN, WAYWARD, until
from tests.mcp_servers.wayward import TOOLS
from tests.servers import completion, serve
from tests.sessions import file_of, new_session, send, through_a_file

PASSWORD = "hunter2hunter2"
NAMES = [tool["name"] for tool in TOOLS]
OWN = '// mine\n[{"name": "echo", "description": "My own.", "parameters": {"type": "object", "properties": {}}}]'


@pytest.fixture(autouse=True)
def gate(tmp_path, monkeypatch):
    """`wait_for_file` answers once this file exists."""
    env = {"API_TOKEN": TOKEN, "GATE": str(tmp_path / "gate"), "DB": PASSWORD, "DEBUG": "1", "TZ": "UTC"}
    entry = {"command": WAYWARD[0], "args": WAYWARD[1:], "env": env}
    servers = {"one": entry, "two": entry, "broken": {**entry, "args": [*WAYWARD[1:], "crash"]}}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    monkeypatch.setenv("SCHEMALAB_MCP_CONFIG", str(tmp_path / "mcp.json"))
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()
    close_all()


def connect(session, name="one"):
    connecting.connect(session, name)
    link = session.visitor.mcp.by_name[name]
    futures.wait([link.listing])
    connecting.take_listings(session, session.workspace.tools)
    return link


@pytest.fixture
def session():
    connect(opened := new_session(model=FORCEABLE))
    return opened


def names(session):
    return list(listing.held(session.workspace.tools))


def card(session):
    session.sync()
    draft = session.workspace.tools
    round_ = stepper.round_in_view(draft)
    return running.server_call(session.visitor, draft, round_, round_.waiting[0])


def have_called(session, tool):
    draft = session.workspace.tools
    draft.choice, session.workspace.server.model = ToolChoice("named", tool), FORCEABLE
    send(session, draft)
    draft.choice = None
    return card(session)


def settle(session):
    def is_idle():
        session.sync()
        return not (session.flights or session.server_calls)

    until(is_idle)


def results(session):
    draft = session.workspace.tools
    sent = [result for turn in draft.conversation.turns for result in turn.results]
    return [result.content for result in sent], [result.content for result in draft.edits.values()]


def run_to_the_end(session):
    session.send("tools", session.workspace.tools, rounds_run=1)
    settle(session)
    return session.remarks["tools"]


def test_an_untouched_example_gives_way_and_undo_brings_it_back(session):
    assert names(session) == NAMES
    session.drafts.undo()
    assert session.workspace.tools == new_session().workspace.tools


def test_own_tools_stay_and_no_two_tools_share_a_name():
    session = new_session()
    session.workspace.tools.text = OWN
    connect(session)
    assert names(session) == ["echo", "one__echo", *NAMES[1:]]
    connect(session, "two")
    assert names(session)[len(NAMES) + 1 :] == [f"two__{name}" for name in NAMES]
    assert session.visitor.mcp.served("echo") is None
    assert have_called(session, "two__count").served.server.entry.name == "two"
    for _ in range(2):
        session.drafts.undo()
    assert session.workspace.tools.text == OWN


def test_connecting_again_keeps_edits_and_ticks_and_after_a_restart_adds_no_copy(session):
    draft, link = session.workspace.tools, session.visitor.mcp.by_name["one"]
    listing.tick(session, draft, link, ["die"], False)
    draft.text = edited = draft.text.replace('"write_note",', '"write_note", "description": "My words.",')
    connect(session)
    assert draft.text == edited
    connect(restarted := new_session(session.store))
    assert sorted(names(restarted)) == sorted(NAMES)
    assert "My words." in restarted.workspace.tools.text


def test_a_server_that_fails_or_an_editor_that_cannot_be_read_changes_nothing():
    session = new_session()
    session.workspace.tools.text = "[{half"
    assert "bad token [hidden]" in connect(session, "broken").fault
    assert "cannot be read" in connect(session).fault
    assert session.workspace.tools.text == "[{half"


def test_a_call_runs_once_across_a_double_click_a_reload_and_a_stale_tab(session, gate):
    seen, other = have_called(session, "wait_for_file"), Session(session.visitor, Access())
    stale = card(other)
    for click in (seen, seen, stale):
        running.start(session.visitor, click)
    reloaded = Session(session.visitor, Access())
    running.start(session.visitor, card(reloaded))
    gate.touch()
    settle(reloaded)
    running.start(session.visitor, stale)
    settle(other)
    assert results(reloaded) == results(other) == ([], ['{"calls": 1}'])
    assert other.drafts.notices() == []
    assert card(other).doubt == "This call has been sent once already."


def test_a_result_that_was_typed_is_kept_as_a_version(session):
    seen, draft = have_called(session, "echo"), session.workspace.tools
    stepper.edit_result(draft, stepper.round_in_view(draft), seen.call, content="typed by hand")
    session.sync()
    running.start(session.visitor, seen)
    settle(session)
    assert (
        b"typed by hand" in session.visitor.drafts.versions()[0].fields[f"/tools/edits/{seen.key.replace('/', '~1')}"]
    )


def test_a_hung_call_is_stopped_and_so_is_running_to_the_end(session):
    have_called(session, "hang")
    session.visitor.mcp.allow("hang", True)
    session.send("tools", session.workspace.tools, rounds_run=1)
    session.visitor.mcp.stop()
    settle(session)
    assert card(session).last_run.fault.startswith("Stopped.")
    assert (session.remarks["tools"], results(session)) == ("Paused: hang gave no result.", ([], []))


def test_run_to_the_end_calls_only_what_is_allowed(session):
    have_called(session, "echo")
    assert run_to_the_end(session).startswith("Paused: echo is not allowed under MCP servers.")
    assert session.visitor.mcp.runs == {}
    session.visitor.mcp.allow("echo", True)
    assert (run_to_the_end(session), results(session)) == ("Ran to the end.", (["{}"], []))


def test_run_to_the_end_runs_parallel_calls_in_order_round_after_round():
    def two_notes(handler):
        function = {"name": "write_note", "arguments": '{"text": "hi"}'}
        calls = [{"id": name, "type": "function", "function": function} for name in "ab"]
        handler.reply(completion(finish="tool_calls", tool_calls=calls))

    with serve(two_notes) as model:
        connect(session := new_session(url=model.url, model="m", stream=False))
        session.workspace.tools.round_limit = 3
        assert run_to_the_end(session).startswith("Paused: write_note is not marked read-only.")
        assert "may change something" in card(session).doubt
        session.visitor.mcp.allow("write_note", True)
        assert run_to_the_end(session) == "Paused at the round limit of 3."
    assert results(session) == ([f'{{"calls": {number}}}' for number in range(1, 7)], [])


def test_run_to_the_end_pauses_at_a_result_that_breaks_its_schema_and_keeps_it(session):
    have_called(session, "count")
    session.visitor.mcp.allow("count", True)
    assert "does not obey its outputSchema" in run_to_the_end(session)
    assert (run_to_the_end(session), results(session)) == ("Ran to the end.", (['{"calls": 1}'], []))


def test_arguments_that_break_the_servers_schema_are_not_run_unasked(session):
    draft = session.workspace.tools
    draft.text = '[{"name": "write_note", "parameters": {"type": "object", "properties": {}}}]'
    session.visitor.mcp.allow("write_note", True)
    have_called(session, "write_note")
    assert "The arguments break the server's schema." in run_to_the_end(session)
    assert session.visitor.mcp.runs == {}


def test_a_call_is_mapped_back_through_the_doctors_fix():
    session = new_session()
    draft, link = session.workspace.tools, connect(session)
    listing.tick(session, draft, link, set(NAMES) - {"count"}, False)
    draft.text = draft.text.replace('"name": "count"', '"name": "count", "strict": true')
    have_called(session, "count")
    actions.apply_fix(session, draft, fixing.propose(draft, providers.target("openai")).step)
    fixed = draft.text
    connect(session)
    assert draft.text == fixed
    round_ = stepper.round_in_view(draft)
    call = Call("c", "count", '{"n": null}')
    assert running.server_call(session.visitor, draft, round_, call).arguments == {}


def test_a_workspace_holds_no_command_allowance_or_key(session):
    session.visitor.mcp.allow("environment", True)
    session.workspace.tools.prompt = f"My token is {TOKEN}."
    have_called(session, "environment")
    run_to_the_end(session)
    assert '"API_TOKEN": "[hidden]"' in results(session)[0][0]
    kept = session.visitor.keyring.hide(session.workspace)
    assert [word for word in (TOKEN, "wayward.py") if word.encode() in file_of(kept)] == []
    elsewhere = new_session()
    elsewhere.workspace.tools = through_a_file(kept).tools
    elsewhere.workspace.tools.round = 1
    assert (card(elsewhere), elsewhere.visitor.mcp.by_name) == (None, {})


def test_a_result_that_was_masked_on_arrival_is_sent_as_shown_after_a_reload(session):
    running.start(session.visitor, have_called(session, "environment"))
    settle(session)
    _, [shown] = results(session)
    assert '"API_TOKEN": "[hidden]"' in shown
    reloaded = Session(session.visitor, Access())
    run = send(reloaded, reloaded.workspace.tools)
    assert (reloaded.remarks, json.loads(run.exchange.request)["messages"][-1]["content"]) == ({}, shown)


@pytest.mark.parametrize("typed", ["uvx mcp-server-time", "file:///bin/sh", "/bin/sh", ""])
def test_a_typed_address_is_never_a_command(typed):
    with pytest.raises(SchemaLabError, match="must look like http"):
        connecting.connect_to_address(new_session(), typed, "")


def test_visitors_get_only_listed_servers_each_their_own_and_no_address():
    host = Host(HostConfig(mcp_servers=("one",)))
    ada, bob = (Session(host.visitor(name), Access(host, name)) for name in ("ada", "bob"))
    assert list(connecting.offered(ada)) == ["one"]
    with pytest.raises(SchemaLabError, match="not offered"):
        connecting.connect(ada, "two")
    with pytest.raises(SchemaLabError, match="only to the MCP servers that its host lists"):
        connecting.connect_to_address(ada, "http://127.0.0.1:1/mcp", "")
    for visitor in (ada, bob):
        connect(visitor)
        running.start(visitor.visitor, have_called(visitor, "count"))
        settle(visitor)
        assert (results(visitor), TOKEN in visitor.visitor.keyring.keys) == (([], ['{"calls": 1}']), False)


def test_a_host_hears_at_the_start_of_a_server_that_is_not_in_the_file(tmp_path, monkeypatch):
    (tmp_path / "class.toml").write_text('mcp_servers = ["one", "three"]')
    monkeypatch.setenv("SCHEMALAB_CONNECTIONS", str(tmp_path / "class.toml"))
    with pytest.raises(SchemaLabError, match="names 'three'"):
        load_config()


def test_running_to_the_end_past_a_picture_stays_on_one_branch(monkeypatch):
    def respond(handler):
        call = {"id": f"c{len(model.requests)}", "type": "function", "function": {"name": "echo", "arguments": "{}"}}
        handler.reply(completion(tool_calls=[call]) if len(model.requests) < 4 else completion("Done."))

    monkeypatch.setattr(Outcome, "result", lambda _, call_id: Result(call_id, "", False, (Attachment.of(image()),)))
    with serve(respond) as model:
        connect(session := new_session(url=model.url, model="m", stream=False))
        session.visitor.mcp.allow("echo", True)
        assert run_to_the_end(session) == "Ran to the end."
    assert files_in(model.requests[-1].body) == [image()] * 3
    assert (len(session.workspace.tools.conversation.branches), session.workspace.tools.edits) == (1, {})


def test_a_visitors_calls_count_against_the_budget(tmp_path):
    host = Host(HostConfig(mcp_servers=("one",), visitor_requests=1, budget_file=str(tmp_path / "budget")))
    connect(ada := Session(host.visitor("ada"), Access(host, "ada")))
    seen = have_called(ada, "echo")
    for _ in range(2):  # a double click
        running.start(ada.visitor, seen)
    settle(ada)
    assert (results(ada), host.budget.remaining("ada"), host.budget.remaining("bob")) == (([], ["{}"]), 0, 1)
    with pytest.raises(SchemaLabError, match=r"count was not run\. You have used your 1 request"):
        running.start(ada.visitor, have_called(ada, "count"))
    ada.visitor.mcp.allow("count", True)
    assert run_to_the_end(ada).startswith("Paused: count was not run. You have used")
    assert len(ada.visitor.mcp.runs) == 1


def test_a_password_under_any_name_is_never_stored(tmp_path):
    session = new_session(Store.open(tmp_path / "history.sqlite3"))
    session.workspace.output.prompt = f"Log in with {PASSWORD} at 1 UTC."
    send(session, session.workspace.output)
    kept = [transfer.as_file(session), *(path.read_bytes() for path in tmp_path.glob("history.sqlite3*"))]
    assert [PASSWORD.encode() in each for each in kept] == [False] * len(kept)
    assert b"Log in with [hidden] at 1 UTC." in kept[0]
