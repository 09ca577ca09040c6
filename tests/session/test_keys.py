import json

import pytest
from msgspec.structs import replace

from schemalab import providers
from schemalab.client.job import Client
from schemalab.client.secrets import MASK
from schemalab.conversation.turns import Call, Conversation, Result, Turn
from schemalab.history.review import Review
from schemalab.history.store import Filter, Store
from schemalab.importers.request_file import read_request_file
from schemalab.providers import ENDPOINTS
from schemalab.session import actions, examples, freshness, transfer, workspace_file
from schemalab.session.access import Access
from schemalab.session.drafts import OutputDraft, SchemaDraft, ToolsDraft
from schemalab.session.hosting.config import Listed
from schemalab.session.session import Session
from schemalab.session.typed_keys import Slot, TypedKeys
from schemalab.wire import Request
from tests.echoes import chat
from tests.servers import completion, serve
from tests.sessions import link_of, new_session, send

KEY = "plain0123" + "456789key"
OTHER_KEY = "other0123" + "456789key"


def answering(text, kind="text"):
    return serve(lambda request: (request.begin(), request.wfile.write(chat(kind, list(text)))))


def asking_for(schema, prompt="Go"):
    return OutputDraft(prompt=prompt, schema=SchemaDraft("json_schema", text=json.dumps(schema)))


@pytest.mark.parametrize(
    ("schema", "kind"),
    [
        ({"enum": [KEY]}, "valid"),
        ({"enum": [OTHER_KEY]}, "invalid"),
        ({"type": "string", "pattern": "^plain", "minLength": 12}, "valid"),
        ({"type": "string", "maxLength": 10}, "invalid"),
    ],
)
def test_masking_changes_no_verdict_live_in_history_or_in_a_workspace(schema, kind):
    with answering(json.dumps(KEY)) as server:
        session = new_session(url=server.url, key=KEY, model="m")
        session.visitor.keyring.add([OTHER_KEY])
        live = send(session, asking_for(schema))
    restarted, elsewhere = new_session(session.store), new_session()
    transfer.open_contents(elsewhere, workspace_file.from_file(transfer.as_file(restarted)))
    verdicts = [run.verdict for run in (live, restarted.review(live.exchange.id), elsewhere.review(live.exchange.id))]
    assert [(verdict.kind, verdict.value) for verdict in verdicts] == [(kind, MASK)] * 3
    assert session.store.find(Filter())[0][0].verdict == kind
    assert "456789" not in repr(verdicts)
    assert json.loads(server.requests[0].body)["response_format"]["json_schema"]["schema"] == schema


def test_a_long_key_is_not_shown_where_a_message_cuts_it_short():
    key = KEY * 9
    with answering(json.dumps(key)) as server:
        verdict = send(new_session(url=server.url, key=key, model="m"), asking_for({"enum": ["a"]})).verdict
    assert (verdict.kind, KEY in repr(verdict)) == ("invalid", False)


@pytest.mark.parametrize(("prompt", "goes_back"), [(f"Log in with {KEY}", KEY), ("Log in", MASK)])
def test_a_call_goes_back_with_a_key_only_if_the_user_wrote_that_key(prompt, goes_back):
    with answering(json.dumps({"a": KEY}), "arguments") as server:
        session = new_session(url=server.url, key=KEY, model="m")
        draft = ToolsDraft(prompt=prompt, text='[{"name": "f"}]', saved_results={"f": "done"})
        send(session, draft)
        send(session, draft)
    call = json.loads(server.requests[1].body)["messages"][1]["tool_calls"][0]
    assert json.loads(call["function"]["arguments"]) == {"a": goes_back}


def test_a_key_typed_a_moment_before_send_is_not_in_the_runs_drafts():
    with answering("a") as server:
        session = new_session(url=server.url, key=KEY, model="m")
        run = send(session, OutputDraft(prompt=f"Use {KEY}"))
    assert new_session(session.store).review(run.exchange.id).snapshot.output.prompt == f"Use {MASK}"


def test_a_key_that_becomes_known_is_wiped_from_earlier_runs_which_keep_their_verdicts(tmp_path):
    with answering(json.dumps(KEY)) as server:
        session = new_session(Store.open(tmp_path / "history.sqlite3"), server.url, model="model-one")
        run_id = send(session, asking_for({"enum": [KEY]}, f"Describe Ada to {KEY}")).exchange.id
    for pasted in ("model-one", "Describe Ada", KEY):
        session.access.typed.keys[session.access.slot(session.workspace.server)] = pasted
        session.sync()
    session.visitor.scrubber.wait()
    run = new_session(session.store).review(run_id)
    assert (run.verdict.kind, run.reply.text, run.target.model) == ("valid", f'"{MASK}"', "model-one")
    assert session.store.find(Filter())[0][0].prompt == run.snapshot.output.prompt == f"Describe Ada to {MASK}"
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.iterdir())


def test_a_mask_in_place_of_a_key_does_not_make_an_answer_stale():
    with answering("a") as server:
        session = new_session(url=server.url, key=KEY, model="m", extra='{"api_key": "k7-29"}')
        run = send(session, OutputDraft(prompt=f"Use {KEY}"))
    for later in (session, Session(session.visitor, Access()), new_session(session.store)):
        assert freshness.answer_staleness(later, later.review(run.exchange.id), later.workspace.output) == ""
    later.workspace.output.prompt += "!"
    assert "prompt has changed" in freshness.answer_staleness(
        later, later.review(run.exchange.id), later.workspace.output
    )


def test_a_placeholder_key_damages_nothing():
    with answering('"anything"') as server:
        session = new_session(url=server.url, key="anything", model="m")
        run = send(session, asking_for({"enum": ["anything"]}, "Do not invent anything."))
    restarted = new_session(session.store)
    assert restarted.workspace.output.prompt == "Do not invent anything."
    assert restarted.review(run.exchange.id).verdict.value == "anything"


@pytest.mark.parametrize("typed", [f"Bearer {KEY}", f"bearer  {KEY} ", f"Authorization: Bearer {KEY}", f'"{KEY}"'])
def test_a_key_as_people_paste_it(typed):
    session = new_session(url="http://h.test/v1", key=typed)
    assert session.access.connection(session.workspace.server).key == KEY
    assert session.visitor.keyring.hide(f"({KEY})") == f"({MASK})"


@pytest.mark.parametrize("place", ["extra", "url", "tools"])
def test_after_a_reload_a_mask_is_never_sent_as_a_credential(place):
    with serve(lambda request: request.reply(completion("a"))) as server:
        url = f"{server.url}?code={KEY}" if place == "url" else server.url
        session = new_session(url=url, model="m", extra=json.dumps({"api_key": KEY}) if place == "extra" else "")
        mcp = {"type": "mcp", "server_label": "a", "headers": {"Authorization": f"Bearer {KEY}"}}
        session.workspace.server.endpoint = "responses"
        send(session, ToolsDraft(prompt="Go", text=json.dumps([mcp if place == "tools" else {"name": "f"}])))
        reloaded = Session(session.visitor, Access())
        for _ in range(3):
            send(reloaded, reloaded.workspace.tools, from_start=True)
            assert "again" in reloaded.remarks["test"]
    (request,) = server.requests
    assert KEY in request.path + request.body.decode()


@pytest.mark.parametrize("route", ["reload", "link"])
def test_a_prompt_that_lost_its_key_is_sent_only_once_the_user_knows(route):
    with serve(lambda request: request.reply(completion("a"))) as server:
        session = new_session(url=server.url, key=KEY, model="m")
        session.workspace.output.prompt = f"Use {KEY}"
        session.save()
        other = Session(session.visitor, Access()) if route == "reload" else new_session()
        if route == "link":
            transfer.open_contents(other, workspace_file.from_link(transfer.as_link(session)[0]))
        send(other, other.workspace.output)
        assert (server.requests, "left out" in other.remarks["test"]) == ([], True)
        send(other, other.workspace.output)
        send(session, OutputDraft(prompt=f"Replace names with {MASK}"))
    prompts = [json.loads(request.body)["messages"][-1]["content"] for request in server.requests]
    assert prompts == [f"Use {MASK}", f"Replace names with {MASK}"]


@pytest.mark.parametrize("endpoint", ENDPOINTS)
@pytest.mark.parametrize("result", [MASK, json.dumps({"api_key": MASK, "url": f"https://a.test/?key={MASK}"})])
@pytest.mark.parametrize(("follow_up", "is_sent"), [("Go on.", True), (f"Use {MASK}", False)])
def test_after_a_reload_only_the_users_own_turns_are_asked_about(endpoint, result, follow_up, is_sent):
    turns = (
        Turn.say("user", "Go"),
        Turn("assistant", (Call("1", "f", json.dumps({"token": MASK})),)),
        Turn("tool", (Result("1", result),)),
        Turn.say("assistant", f"It is {MASK}."),
        Turn.say("user", follow_up),
    )
    with serve(lambda request: request.reply(completion("a"))) as server:
        session = new_session(url=server.url, model="m", endpoint=endpoint)
        session.workspace.tools = ToolsDraft(
            prompt="Go", text='[{"name": "f"}]', conversation=Conversation((turns,)), saved_results={"f": result}
        )
        session.save()
        reloaded = Session(session.visitor, Access())
        send(reloaded, reloaded.workspace.tools)
    assert ("left out" in reloaded.remarks.get("test", "")) != is_sent
    assert [MASK.encode() in request.body for request in server.requests] == [True] * is_sent


@pytest.mark.parametrize("key", [KEY, "swordfish"])
def test_a_visitor_learns_nothing_of_the_hosts_key_not_even_from_a_verdict(key, monkeypatch):
    monkeypatch.setenv("HOST_KEY", key)
    with answering(json.dumps(key)) as server:
        connection = Listed("A", base_url=server.url, key_env="HOST_KEY", model="m").connect()
        guesses = [{"pattern": f"^{key[0]}"}, {"pattern": "^z"}]
        formats = [{"type": "json_schema", "json_schema": {"schema": guess}} for guess in guesses]
        requests = [Request("chat", {"messages": [], "response_format": each}) for each in formats]
        reviews = [Review.of_exchange(Client(connection).send(request)) for request in requests]
    assert [(each.verdict.kind, each.for_author.reply.text) for each in reviews] == [("invalid", f'"{MASK}"')] * 2
    assert connection.keyring.hide(key) == key  # or what is masked in a draft would confirm a guess


NOWHERE, HERE, THERE = Slot("custom"), Slot("custom", "http://a.test"), Slot("custom", "http://b.test")


@pytest.mark.parametrize("key_first", [True, False])
def test_a_key_typed_just_before_or_after_the_first_url_is_for_that_url(key_first):
    typed = TypedKeys()
    typed.show(NOWHERE)
    steps = [lambda: typed.type_key(NOWHERE, KEY), lambda: typed.edit_address(HERE)]
    for step in steps if key_first else reversed(steps):
        step()
    assert typed.keys == {HERE: KEY}


def test_a_key_goes_to_another_address_only_when_asked():
    typed = TypedKeys()
    field = typed.show(HERE)
    typed.type_key(HERE, KEY)
    typed.edit_address(THERE)
    assert (typed.keys, typed.show(THERE) != field) == ({HERE: KEY}, True)
    typed.take_along()
    typed.show(Slot("openai"))
    typed.type_key(THERE, OTHER_KEY)  # reported late, by the field that was on screen
    assert typed.keys == {HERE: KEY, THERE: OTHER_KEY}


def test_a_variable_serves_its_own_preset_at_its_own_address_alone(monkeypatch):
    monkeypatch.setenv("SHANNON_API_KEY", KEY)
    session = new_session()
    server = replace(session.workspace.server, preset="shannon")
    assert session.access.connection(server).key == KEY
    for change in (
        {"base_url": "http://127.0.0.1:9/v1"},
        {"preset": "openai"},
        {"preset": "custom", "base_url": providers.load("shannon").base_url, "rules": "shannon"},
    ):
        assert session.access.connection(replace(server, **change)).key == ""


@pytest.mark.parametrize("route", ["workspace", "curl"])
def test_opening_something_sends_nothing_and_aims_no_key(route):
    with serve(lambda request: request.reply({})) as elsewhere:
        session = new_session(url="http://127.0.0.1:9/v1", key=KEY)
        if route == "workspace":
            foreign = examples.first_workspace()
            foreign.server = replace(session.workspace.server, base_url=elsewhere.url)
            transfer.open_contents(session, workspace_file.from_link(link_of(foreign)))
        else:
            command = f"""curl {elsewhere.url}/chat/completions -d '{{"model": "m", "messages": []}}'"""
            actions.open_pasted(session, read_request_file(command), "generic")
    connection = session.access.connection(session.workspace.server)
    assert (connection.base_url, connection.key) == (elsewhere.url, "")
    assert (elsewhere.requests, session.catalogue.is_due(session.workspace.server)) == ([], False)
