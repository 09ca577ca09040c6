"""Plants a key in every place that one can stand, has a server echo them all, and searches every way out."""

import base64
import contextlib
import json
import sqlite3
import zlib

import msgspec
import pytest
from click.testing import CliRunner

import schemalab
from schemalab import wire
from schemalab.cli import main
from schemalab.client.secrets import MASK
from schemalab.export import FORMATS, export_draft
from schemalab.history.store import Store
from schemalab.importers.request_file import remove_keys
from schemalab.session import actions, examples, transfer
from schemalab.session.drafts import OutputDraft, ToolsDraft
from tests.echoes import KINDS, STREAMS, chat
from tests.servers import serve
from tests.sessions import new_session, send

PLACES = ("field", "earlier", "environment", "extra", "mcp", "url", "header", "shell", "powershell", "curl")
# Too plain to be known by shape: each has to be found by its place or its use.
KEYS = {place: f"{place}-9z-{place[::-1]}" for place in PLACES} | {"shape": "sk" + "-proj-" + "Ab1" * 12}
MCP_TOOL = {"type": "mcp", "server_label": "docs", "headers": {"Authorization": f"Bearer {KEYS['mcp']}"}}
PROSE = "PRIMARY_KEY = id. Explain the Authorization: Bearer header."
PROMPT = f"{PROSE} Pasted by mistake: {KEYS['earlier']} {KEYS['environment']} {KEYS['shape']}"
BODY = {"model": "m", "input": f"{PROSE} {KEYS['shape']}", "api_key": KEYS["extra"], "tools": [MCP_TOOL]}


def pasted_command(url):
    return (
        f'KEY={KEYS["shell"]}\n$key = "{KEYS["powershell"]}"\n'
        f"curl '{url}/responses?code={KEYS['url']}' -H 'X-Passphrase: {KEYS['curl']}' -d '{json.dumps(BODY)}'"
    )


def echoing(stream=chat, kind="text", status=200):
    """Repeats every key that it was sent: in a header, and a character a delta."""

    def respond(request):
        received = f"{request.path} {request.headers} {request.body.decode()}"
        echo = " ".join(key for key in KEYS.values() if key in received)
        if status != 200:
            return request.reply({"error": {"message": f"Wrong key {echo}"}}, status, x_echo=echo)
        request.begin(x_echo=echo)
        return request.wfile.write(stream(kind, list(json.dumps({"echo": echo}))))

    return serve(respond)


def unpacked(data):
    """The bytes, what they inflate to, and the reply that an exchange in them decodes to."""
    yield data
    with contextlib.suppress(zlib.error):
        yield from unpacked(zlib.decompress(data))
    with contextlib.suppress(msgspec.DecodeError, ValueError, KeyError, TypeError):
        yield decoded(b"".join(chunk for _, chunk in msgspec.msgpack.decode(data)["chunks"]))
    with contextlib.suppress(ValueError, KeyError, TypeError):
        for exchange in (answer["exchange"] for answer in json.loads(data)["answers"]):
            yield base64.b64decode(exchange["request"]) + base64.b64decode(exchange["verdict"])
            yield decoded(b"".join(base64.b64decode(chunk) for _, chunk in exchange["chunks"]))


def decoded(response):
    decoder = wire.Decoder()
    decoder.feed(response)
    decoder.close()
    return response + repr(decoder.reply()).encode()


def data_folder(folder):
    """Every file as it lies there, the write-ahead log too, and then every cell of the database."""
    found = [path.read_bytes() for path in folder.iterdir()]
    with contextlib.closing(sqlite3.connect(folder / "db")) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            cells = (cell for row in database.execute(f"SELECT * FROM {table}") for cell in row)
            found += [cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells]
    return found


def leaked(*outputs):
    texts = [text for each in outputs for text in unpacked(each if isinstance(each, bytes) else each.encode())]
    assert any(MASK.encode() in text for text in texts)
    return [place for place, key in KEYS.items() if any(key.encode() in text for text in texts)]


def planted(folder, server, monkeypatch, endpoint):
    monkeypatch.setenv("OPENAI_API_KEY", KEYS["environment"])
    url, extra = f"{server.url}?code={KEYS['url']}", json.dumps({"api_key": KEYS["extra"]})
    session = new_session(Store.open(folder / "db"), url, KEYS["earlier"], model="m", endpoint=endpoint, extra=extra)
    workspace, typed, slot = session.workspace, session.access.typed, session.access.slot(session.workspace.server)
    session.save()
    typed.keys[slot], typed.headers[slot] = f"Bearer {KEYS['field']}", f"X-Passphrase: {KEYS['header']}"
    workspace.doctor.request = remove_keys(pasted_command(server.url), session.visitor.keyring)
    workspace.tools = ToolsDraft(prompt=PROMPT, text=json.dumps([MCP_TOOL, {"name": "f"}]))
    workspace.output = OutputDraft(prompt=f"{PROMPT} {KEYS['field']}")
    session.save()
    return session


def ways_out(session, folder):
    link = base64.urlsafe_b64decode(transfer.as_link(session)[0] + "==")
    return [*data_folder(folder), transfer.as_file(session), link, repr(session.visitor.drafts.versions())]


def test_the_search_finds_a_key_that_is_split_and_compressed():
    exchange = {"chunks": [(0, chat("text", [MASK, *KEYS["field"]]))]}
    assert leaked(zlib.compress(msgspec.msgpack.encode(exchange))) == ["field"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", STREAMS)
def test_no_echo_reaches_a_file_in_any_format(name, kind, tmp_path, monkeypatch):
    with echoing(STREAMS[name], kind) as server:
        session = planted(tmp_path, server, monkeypatch, name.removesuffix("_array"))
        run = send(session, OutputDraft(prompt=PROMPT))
    assert (run.reply.finished, repr(run.reply).count(MASK) >= 7) == (True, True)
    assert leaked(*ways_out(session, tmp_path), decoded(run.exchange.response), repr(run.exchange)) == []


@pytest.mark.parametrize("status", [200, 401])
def test_no_key_is_in_a_draft_a_version_an_export_or_a_log(status, tmp_path, monkeypatch, caplog, capfd):
    caplog.set_level("DEBUG")
    with echoing(kind="arguments", status=status) as server:
        session = planted(tmp_path, server, monkeypatch, "responses")
        exports = [export_draft(session, name, session.workspace.tools, loop=False) for name in FORMATS]
        run = send(session, session.workspace.tools)
    found = ways_out(session, tmp_path)
    for page, names in (("output", examples.output_names()), ("tools", examples.tools_names())):
        actions.load_example(session, page, names[0])
    actions.debug(session, run)
    (request,) = server.requests
    sent = f"{request.path} {request.headers} {request.body.decode()}"
    assert [place for place, key in KEYS.items() if key not in sent] == ["shell", "powershell", "curl"]
    assert all(PROSE in text for text in (sent, *exports, repr(session.visitor.drafts.versions())))
    assert "HTTP Request" in caplog.text
    assert leaked(*found, *ways_out(session, tmp_path), caplog.text, *capfd.readouterr()) == []
    assert leaked(*exports) == []


def test_a_key_that_was_saved_before_it_was_in_use_is_wiped(tmp_path):
    session = new_session(Store.open(tmp_path / "db"), "http://h.test/v1")
    session.workspace.output.prompt = KEYS["field"]
    session.save()
    actions.load_example(session, "output", examples.output_names()[0])
    session.access.typed.keys[session.access.slot(session.workspace.server)] = KEYS["field"]
    session.sync()
    assert leaked(*ways_out(session, tmp_path)) == []


def test_a_url_that_the_last_release_saved_with_its_key_opens_whole_and_leaves_the_disk(tmp_path):
    url, store = f"http://h.test/v1?code={KEYS['url']}", Store.open(tmp_path / "db")
    store.keep_note("draft server", json.dumps({"preset": "custom", "base_url": url}).encode())
    session = new_session(store)
    assert session.access.connection(session.workspace.server).base_url == url
    session.sync()
    assert leaked(*ways_out(session, tmp_path)) == []


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize(("command", "status"), [("send", 200), ("send", 400), ("shrink", 400), ("explain", 400)])
def test_no_command_prints_a_key(command, status, as_json, tmp_path):
    (tmp_path / "error").write_text(f"Wrong key {KEYS['shell']} {KEYS['mcp']}")
    with echoing(status=status) as server:
        options = ["--base-url", f"{server.url}?code={KEYS['url']}", "--key-env", "MY_KEY"]
        options += ["--budget", "4"] if command == "shrink" else []
        options = ["--repair", "--error", str(tmp_path / "error")] if command == "explain" else options
        arguments = [command, "-", *options, *as_json]
        result = CliRunner().invoke(main, arguments, pasted_command(server.url), env={"MY_KEY": KEYS["field"]})
    assert leaked(result.output) == []
    if command == "send":
        assert json.loads(server.requests[0].body) == BODY


def test_no_view_in_a_notebook_shows_a_key_and_its_code_gets_what_it_wrote():
    given = []

    def f(echo: str):
        given.append(echo)
        return echo

    with echoing(kind="arguments") as server:
        schemalab.connect(server.url, key=KEYS["earlier"])
        options = {"headers": {"X-Passphrase": KEYS["header"]}, "extra": {"api_key": KEYS["extra"]}}
        lab = schemalab.connect(f"{server.url}?code={KEYS['url']}", key=KEYS["field"], model="m", **options)
        prompt = f"{KEYS['earlier']} {KEYS['shape']}"
        conversation = lab.conversation(prompt, [f])
        answer = conversation.run(2)
        table = lab.compare(prompt, {"type": "object"}, repeats=1)
    views = [answer._repr_html_(), conversation._repr_html_(), table.to_csv(), repr([lab, answer, answer.verdict])]
    assert leaked(*views, repr(answer.request)) == []
    assert given == [f"{MASK} {KEYS['earlier']} {KEYS['extra']} {MASK} {MASK} {KEYS['shape']}"]
