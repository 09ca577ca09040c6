import pytest
from msgspec.structs import replace

from schemalab.history.precedent import changes, precedent_of
from schemalab.history.review import Review
from schemalab.history.store import Filter, Store
from schemalab.session import actions
from tests.history.recording import chat, listed, record
from tests.servers import completion
from tests.sessions import new_session


@pytest.fixture
def store():
    return Store.in_memory()


def test_interleaved_conversations_are_listed_apart_the_latest_first(store):
    record(store, chat("A"), completion("a"))
    record(store, chat("B"), completion("b"))
    record(store, chat("A", "a", "A2", system="It is noon"), completion("aa"))
    record(store, chat("B", "b, reworded", "B2"), completion("bb"))
    record(store, chat("An example", "Its answer", "C"), completion("c"))
    record(store, chat("A2", "aa", "A3"), status=400)
    assert listed(store) == [("A3", 3), ("A2", 2), ("A", 1), ("C", 1), ("B2", 2), ("B", 1)]


def test_like_conversations_are_told_apart_by_their_calls(store):
    calls = [{"id": name, "type": "function", "function": {"name": "f", "arguments": "{}"}} for name in "xy"]
    firsts = [record(store, chat("Go"), completion(None, "tool_calls", tool_calls=[call])) for call in calls]
    turns = [{"role": "assistant", "tool_calls": calls[:1]}, {"role": "tool", "tool_call_id": "x", "content": "1"}]
    second = record(store, {"messages": chat("Go")["messages"] + turns}, completion("Done"))
    assert [entry.id for entry in store.find(Filter())[0]] == [each.exchange.id for each in (second, *firsts)]


def test_a_server_may_keep_the_turns_and_a_first_round_may_be_deleted(store):
    url = "https://llm.example/v1/responses"
    reply = {"object": "response", "status": "completed", "output": []}
    first = record(store, {"input": "One"}, {"id": "resp_1", **reply}, url=url)
    record(store, {"input": "Two", "previous_response_id": "resp_1"}, {"id": "resp_2", **reply}, url=url)
    store.delete(first.exchange.id)
    record(store, {"input": "Other"}, {"id": "resp_3", **reply}, url=url)
    record(store, {"input": "Three", "previous_response_id": "resp_2"}, {"id": "resp_4", **reply}, url=url)
    assert listed(store) == [("Three", 3), ("Two", 2), ("Other", 1)]


def test_the_precedent_is_the_likest_earlier_request_that_this_server_accepted(store):
    asked = chat("Extract") | {"stop": ["a", "b"], "seed": 1}
    assert precedent_of(store, record(store, asked, status=400)) is None
    record(store, asked, completion("Older"))
    nearest = record(store, asked, completion("Newer"))
    record(store, chat("Something else"), completion("Hi"))
    refused_body = asked | {"stop": ["new", "a", "b"], "seed": True}
    record(store, refused_body, completion("Elsewhere"), connection="other.example")
    record(store, refused_body, status=429)
    refused = record(store, refused_body, status=400)
    record(store, refused_body, completion("Later"))
    assert precedent_of(store, refused).exchange.id == nearest.exchange.id
    assert changes(nearest, refused) == ["/stop/0 was added", "/seed is now true (was 1)"]


def test_requests_are_identical_only_if_they_are(store):
    one = record(store, {"a": 1, "b": 2})
    assert changes(one, record(store, {"a": 1, "b": 2}, status=400)) == []
    assert "order of its keys" in changes(one, record(store, {"b": 2, "a": 1}))[0]
    with_beta = Review.of_exchange(replace(one.exchange, request_headers=(("anthropic-beta", "x"),)))
    assert changes(one, with_beta) == ["the opt-in is now anthropic-beta=x (was none)"]


@pytest.mark.parametrize("action", [actions.reopen, actions.debug])
def test_a_watched_run_opens_at_its_own_server_with_its_opt_ins_and_no_key(store, action):
    headers = (("anthropic-beta", "new-1"), ("x-api-key", "Zq8vN3xK1pLm7RtY4wBc9"), ("content-length", "5"))
    url = "https://llm.example/team/v1/messages?key=Zq8vN3xK1pLm7RtY4wBc9"
    run = record(store, chat("Hi"), status=400, url=url, request_headers=headers, provider="anthropic")
    session = new_session(store)
    action(session, session.review(run.exchange.id))
    connection = session.access.connection(session.workspace.server)
    assert (connection.base_url, connection.provider, connection.key) == (
        "https://llm.example/team/v1",
        "anthropic",
        "",
    )
    assert (connection.headers, session.workspace.server.endpoint) == (headers[:1], "messages")
