import base64
import zlib

import pytest
from msgspec.structs import replace

from schemalab import providers
from schemalab.export import FORMATS, export_draft
from schemalab.history.store import Store
from schemalab.importers.request_file import read_request_file
from schemalab.session import actions, examples, transfer, workspace_file
from tests.servers import serve
from tests.sessions import link_of, new_session, send

KEY = "plain0123456789key"
OTHER_KEY = "other0123456789key"


def test_a_key_is_in_no_database_workspace_link_export_or_log(tmp_path, caplog, capfd):
    caplog.set_level("DEBUG")
    with serve(lambda request: request.reply({"error": {"message": f"Wrong key {KEY}"}}, 401)) as server:
        session = new_session(Store.open(tmp_path / "db"), server.url, KEY, model="m")
        session.workspace.output.prompt = f"Pasted by mistake: {KEY} {OTHER_KEY}"
        session.access.typed.keys["another preset"] = OTHER_KEY
        run = send(session, session.workspace.output).exchange.id
    session.save()
    workspace = session.workspace
    kept = [path.read_bytes() for path in tmp_path.glob("db*")]
    kept += [repr(session.store.get(run).exchange).encode()]  # it is compressed on disk
    kept += [transfer.as_file(session)]
    kept += [zlib.decompress(base64.urlsafe_b64decode(transfer.as_link(session)[0] + "=="))]
    kept += [export_draft(session, name, workspace.output, loop=False).encode() for name in FORMATS]
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert sum(b"Pasted by mistake" in data for data in kept) >= len(FORMATS) + 3
    assert not any(key.encode() in data for data in kept for key in (KEY, OTHER_KEY))
    assert KEY not in caplog.text + "".join(capfd.readouterr())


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
