import pytest

from schemalab.cli.server import client_for
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import read_request_file


def curl(url):
    return read_request_file(f"curl {url}/messages -H 'x-api-key: pasted' -H 'anthropic-beta: b' -d '{{}}'")


def test_a_pasted_key_is_never_used():
    connection = client_for(None, None, curl("http://example.test/v1")).connection
    assert (connection.base_url, connection.key) == ("http://example.test/v1", "")
    assert connection.headers == (("anthropic-beta", "b"),)


def test_a_file_cannot_choose_where_a_key_goes(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    for url in ("https://example.test/v1", "http://api.anthropic.com/v1", "https://api.openai.com/v1"):
        with pytest.raises(SchemaLabError, match="--base-url"):
            client_for(None, "ANTHROPIC_API_KEY", curl(url))
    assert client_for(None, "ANTHROPIC_API_KEY", curl("https://api.anthropic.com/v1")).connection.key == "mine"
    named = client_for("example.test", "ANTHROPIC_API_KEY").connection
    assert (named.key, named.provider) == ("mine", "generic")


def test_missing_pieces_are_named():
    with pytest.raises(SchemaLabError, match="--base-url"):
        client_for(None, None)
    with pytest.raises(SchemaLabError, match="is not set"):
        client_for("example.test", "SCHEMALAB_NO_SUCH_VARIABLE")


def test_a_claude_model_behind_a_gateway_gets_the_usual_key_header():
    request = read_request_file('{"model": "claude-x", "messages": []}')
    assert client_for("example.test", None, request).connection.provider == "generic"
