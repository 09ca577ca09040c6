import sqlite3
import subprocess
import sys

import pytest

from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.conversation.request import Request
from schemalab.history.recorder import Recorder
from schemalab.history.store import VERSION, Filter, Store, StoreError
from tests.history.recording import chat, record
from tests.servers import completion, serve
from tests.sessions import new_session, send

WRITER = """
import os, sys, uuid
from pathlib import Path
from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.history.store import Store
from schemalab.history.review import Review

store = Store.open(Path(sys.argv[1]))
for _ in range(int(sys.argv[2])):
    chunks = (Chunk(0, os.urandom(200_000)),)
    exchange = Exchange(uuid.uuid4().hex, 0, "Test", "generic", "chat", "", b"{}", chunks=chunks)
    store.add(Review.of_exchange(exchange), "test")
    print(exchange.id, flush=True)
"""


def writer(path, runs):
    return subprocess.Popen([sys.executable, "-c", WRITER, path, str(runs)], stdout=subprocess.PIPE, text=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.sqlite3"


def test_runs_are_kept_searched_filtered_and_deleted(path):
    with serve(lambda request: request.reply(completion("Ölçü 100%"))) as server:
        session = new_session(Store.open(path), server.url, model="first")
        answered = send(session, session.workspace.output).exchange
    session.workspace.server.model = "second"
    failed = send(session, session.workspace.output).exchange
    store = Store.open(path)

    def found(**wanted):
        return [entry.id for entry in store.find(Filter(**wanted))[0]]

    def is_on_disk(text):
        return any(text.encode() in each.read_bytes() for each in path.parent.glob("history*"))

    assert found() == [failed.id, answered.id]
    assert found(text="ölçü lovelace") == found(text="%") == found(model=["first"]) == [answered.id]
    assert found(verdict=["unavailable"]) == [failed.id]
    assert found(text="' OR 1=1 --") == []
    assert store.get(answered.id).exchange == answered
    assert is_on_disk("ölçü")
    store.delete(answered.id)
    assert found() == [failed.id]
    assert not is_on_disk("ölçü")
    store.delete(None)
    assert found() == []


def test_a_search_finds_the_end_of_a_long_prompt_and_the_schema_after_it():
    store, prompt = Store.in_memory(), "All work and no play. " * 5000 + "Signed, Ölander"
    output = {"type": "json_schema", "json_schema": {"name": "invoice", "schema": {}}}
    record(store, chat(prompt) | {"response_format": output})
    assert [store.find(Filter(text))[1] for text in ("ölander play", "invoice", "receipt")] == [1, 1, 0]
    assert len(store.read("SELECT search FROM contents")[0][0]) < 1000


def test_a_recorder_takes_an_exchange_that_no_draft_made():
    schema = {"type": "object", "required": ["age"]}
    body = {
        "model": "m",
        "messages": [{"role": "user", "content": "How old?"}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": schema}},
    }
    store = Store.in_memory()
    with serve(lambda request: request.reply(completion("{}"))) as server:
        client = Client(Connection("Test", "generic", server.url), record=Recorder(store, "proxy").record)
        exchange = client.send(Request("chat", body))
    (entry,), _ = store.find(Filter(source=["proxy"]))
    assert (entry.id, entry.model, entry.prompt, entry.verdict) == (exchange.id, "m", "How old?", "invalid")
    assert new_session(store).review(exchange.id).verdict.kind == "invalid"


def test_drafts_survive_a_restart_and_two_tabs_keep_each_others_pages(path):
    one, other = new_session(Store.open(path)), new_session(Store.open(path))
    one.workspace.output.schema.text = '{"half typed'
    other.workspace.tools.prompt = "From the other tab"
    one.save()
    other.save()
    later = new_session(Store.open(path)).workspace
    assert (later.output.schema.text, later.tools.prompt) == ('{"half typed', "From the other tab")


def test_three_processes_write_at_once(path):
    written = {run for process in [writer(path, 30) for _ in range(3)] for run in process.communicate()[0].split()}
    assert len(written) == 90
    assert {entry.id for entry in Store.open(path).find(Filter(), 100)[0]} == written


def test_a_kill_during_a_write_loses_no_earlier_run(path):
    acknowledged = []
    for runs in (3, 11, 24):
        with writer(path, 10_000) as process:
            acknowledged += [process.stdout.readline().strip() for _ in range(runs)]
            process.kill()
    store = Store.open(path)
    assert all(len(store.get(run).exchange.response) == 200_000 for run in acknowledged)
    assert sqlite3.connect(path).execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize(("kind", "words"), [("junk", "not a database"), ("foreign", "other"), ("newer", "newer")])
def test_a_store_that_cannot_be_opened_is_left_alone(path, kind, words):
    if kind == "junk":
        path.write_bytes(b"Some other file. " * 100)
    else:
        if kind == "newer":
            Store.open(path).close()
        database = sqlite3.connect(path)
        database.executescript(f"CREATE TABLE more (x); PRAGMA user_version = {VERSION + 1}")
        database.close()
    before = path.read_bytes()
    with pytest.raises(StoreError, match=words):
        Store.open(path)
    assert path.read_bytes() == before


def test_a_visitors_store_forgets_its_oldest_runs():
    with serve(lambda request: request.reply(completion("a"))) as server:
        session = new_session(Store.in_memory(most_runs=2), server.url)
        runs = [send(session, session.workspace.output).exchange.id for _ in range(3)]
    assert [entry.id for entry in session.store.find(Filter())[0]] == [runs[2], runs[1]]
