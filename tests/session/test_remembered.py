"""No test here fetches a model list, so no address is contacted."""

import pytest

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.history.store import Store
from schemalab.session import actions, connecting
from schemalab.session.access import Access
from schemalab.session.hosting import Host
from schemalab.session.hosting.config import HostConfig, Listed
from schemalab.session.session import Session
from tests.sessions import new_session

URL, OTHER_URL = "https://gpu.example.test/v1", "https://other.example.test/v1"
KEY = "k7-29fq-" + "terces"


@pytest.fixture
def start(tmp_path):
    """Each call is another run of the app, on one data folder."""
    return lambda: new_session(Store.open(tmp_path / "history.sqlite3"))


def type_in(session, url, model="", rules="generic"):
    actions.choose_preset(session, "custom")
    actions.choose_base_url(session, url)
    session.workspace.server.model, session.workspace.server.rules = model, rules
    session.sync()


def remember(session, name, **options):
    session.catalogue.remembered.add(name, session.catalogue.choices(session.workspace.server), **options)


def sidebar(session):
    server = session.workspace.server
    return session.catalogue.name_of(server), server.base_url, server.rules, session.catalogue.model(server)


def test_a_custom_url_outlasts_the_sandbox_and_a_restart(start):
    session = start()
    type_in(session, URL, "big", "vllm")
    actions.choose_preset(session, "sandbox")
    session.sync()
    session = start()
    assert session.workspace.server.preset == "sandbox"
    actions.choose_preset(session, "custom")
    assert sidebar(session) == ("", URL, "vllm", "big")


def test_named_connections_and_the_unnamed_one_keep_their_own_settings(start):
    session = start()
    type_in(session, URL, "big", "vllm")
    session.workspace.server.endpoint = "messages"
    remember(session, "Smart")
    session.workspace.server.model = "small"
    remember(session, "Auth headers")
    type_in(session, OTHER_URL, "other")
    connecting.choose_remembered(session, "Auth headers")
    session.sync()

    session = start()
    assert sidebar(session) == ("Auth headers", URL, "vllm", "small")
    actions.choose_preset(session, "custom")
    assert sidebar(session) == ("", OTHER_URL, "generic", "other")
    session.workspace.server.endpoint = "chat"
    connecting.choose_remembered(session, "Smart")
    assert (*sidebar(session), session.workspace.server.endpoint) == ("Smart", URL, "vllm", "big", "messages")


def test_another_model_is_kept_only_when_asked(start):
    session = start()
    type_in(session, URL, "big")
    remember(session, "Work")
    session.workspace.server.model = "small"
    session.sync()
    assert sidebar(session)[0] == "Work"
    assert session.catalogue.remembered.named("Work").model == "big"
    remember(session, "Work", replacing="Work")
    assert start().catalogue.remembered.named("Work").model == "small"


def test_two_tabs_lose_none_of_each_others_names(start):
    one, other = start(), start()
    type_in(one, URL)
    type_in(other, OTHER_URL)
    remember(one, "Work")
    with pytest.raises(SchemaLabError, match="named work already"):
        remember(other, " work ")
    remember(other, "Home")
    other.catalogue.remembered.add("Office", other.catalogue.remembered.named("Work"), replacing="Work")
    assert one.catalogue.remembered.names() == ["Home", "Office"]
    assert sidebar(one)[:2] == ("Office", URL)
    other.catalogue.remembered.forget("Office")
    assert sidebar(one)[:2] == ("", URL)
    with pytest.raises(SchemaLabError, match="another tab"):
        connecting.choose_remembered(one, "Office")


@pytest.mark.parametrize("url", [f"{URL}?code={KEY}", f"https://me:{KEY}@gpu.example.test/v1"])
def test_a_key_in_a_url_lasts_as_long_as_the_tab_and_is_never_stored(start, tmp_path, url):
    session = start()
    type_in(session, url)
    remember(session, "Work")
    actions.choose_preset(session, "sandbox")
    connecting.choose_remembered(session, "Work")
    assert sidebar(session)[:2] == ("Work", url)
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.glob("history*"))
    session = start()
    connecting.choose_remembered(session, "Work")
    with pytest.raises(SchemaLabError, match="base URL"):
        session.access.connection(session.workspace.server)


def test_a_key_that_becomes_known_later_is_wiped(start):
    session = start()
    type_in(session, f"https://gpu.example.test/{KEY}/v1")
    remember(session, "Work")
    assert KEY.encode() in session.store.note("connections")
    session.access.typed.headers[session.access.slot(session.workspace.server)] = f"X-Api-Key: {KEY}"
    session.sync()
    assert KEY.encode() not in session.store.note("connections")


def test_the_note_opens_as_it_was_first_stored(start):
    stored = '{"preset": "custom", "base_url": "%s", "rules": "vllm", "model": "big", "endpoint": "chat"}'
    note = f'{{"named": {{"Work": {stored % URL}}}, "left": {{"custom": {stored % OTHER_URL}}}}}'
    start().store.keep_note("connections", note.encode())
    session = start()
    actions.choose_preset(session, "custom")
    assert sidebar(session) == ("", OTHER_URL, "vllm", "big")
    connecting.choose_remembered(session, "Work")
    assert sidebar(session) == ("Work", URL, "vllm", "big")


def test_a_note_that_cannot_be_read_is_left_alone(start):
    session = start()
    session.store.keep_note("connections", b'{"named": 1}')
    type_in(session, URL)
    with pytest.raises(SchemaLabError, match="left alone"):
        remember(session, "Work")
    assert session.store.note("connections") == b'{"named": 1}'


@pytest.mark.parametrize(
    ("name", "model"),
    [(" ", ""), ("n" * 61, ""), ("Work", "m " * limits.CONNECTION_BYTES)],
    ids=["blank", "long", "large"],
)
def test_limits(name, model):
    session = new_session(url=URL, model=model)
    with pytest.raises(SchemaLabError, match=r"up to|limit"):
        remember(session, name)
    assert session.catalogue.remembered.names() == []


def test_a_visitors_names_are_their_own():
    host = Host(HostConfig((Listed("Lab", base_url=URL),)))
    ada, bob, ada_again = (Session(host.visitor(name), Access(host, name)) for name in ("ada", "bob", "ada"))
    actions.choose_preset(ada, "Lab")
    remember(ada, "Mine")
    assert (ada_again.catalogue.remembered.names(), bob.catalogue.remembered.names()) == (["Mine"], [])
