import json
from urllib.parse import parse_qs, urlsplit

import pytest

from schemalab import sandbox
from schemalab.client.connection import Connection, sandbox_connection
from schemalab.client.models import fetch_models, filter_models, models_table
from tests.servers import serve
from tests.shared_data import data_files, data_path


def listing_of(payload, provider="generic", status=200):
    with serve(lambda request: request.reply(payload, status)) as server:
        return fetch_models(Connection("Test", provider, server.url))


def row_of(entry, provider="generic"):
    return models_table(listing_of({"data": [entry]}, provider), provider).iloc[0]


@pytest.mark.parametrize("name", [*data_files("models/*.json"), "llama-server/models.response.json"])
def test_every_recorded_list_is_read_whole(name):
    payload = json.loads(data_path(name).read_bytes())
    table = models_table(listing_of(payload), "generic")
    assert list(table["model"]) == list(dict.fromkeys(entry["id"] for entry in payload["data"]))


def test_anthropics_pages_are_followed():
    def respond(request):
        after = int(parse_qs(urlsplit(request.path).query).get("after_id", ["0"])[0])
        request.reply({"data": [{"id": str(after + 1)}], "has_more": after < 2, "last_id": str(after + 1)})

    with serve(respond) as server:
        assert [model.id for model in fetch_models(Connection("Test", "anthropic", server.url)).models] == list("123")


def test_M2_a_missing_flag_is_not_a_no():
    table = models_table(fetch_models(sandbox_connection(sandbox.ensure_running())), "shannon").set_index("model")
    assert list(table.loc["shannon-3", "tools":"forced_choice"]) == [
        "yes (reported)",
        "yes (documented)",
        "yes (reported)",
        "no (documented)",
    ]
    assert table.loc["Laguna-S-2.1-W4A16-AUTOROUND-REAP", "json_object"] == "no (reported)"
    assert set(row_of({"id": "x"})["tools":"forced_choice"]) == {"unknown"}


@pytest.mark.parametrize(
    ("entry", "column", "value"),
    [
        ({"supported_parameters": ["response_format"]}, "json_schema", "no (reported)"),
        ({"capabilities": {"structured_outputs": {"supported": True}}}, "json_schema", "yes (reported)"),
        ({"capabilities": {"function_calling": False}}, "tools", "no (reported)"),
        ({"capabilities": ["completion", "tools"]}, "tools", "yes (reported)"),
        ({"capabilities": {"trained_for_tool_use": True}}, "tools", "yes (reported)"),
        ({"max_model_len": 8192}, "context", 8192),
        ({"meta": {"n_ctx": 4096}}, "context", 4096),
        ({"pricing": {"prompt": "0.000003"}}, "input_price", 3),
    ],
)
def test_each_dialect(entry, column, value):
    assert row_of({"id": "x", **entry})[column] == value


def test_geminis_prefix_is_dropped_and_lm_studios_key_is_an_id():
    assert row_of({"id": "models/gemini-x"}, "gemini")["model"] == "gemini-x"
    assert listing_of({"models": [{"key": "k"}]}).models[0].id == "k"


def test_an_empty_list_is_no_error_and_a_refusal_is():
    assert listing_of({"object": "list", "data": None}).error == ""
    assert listing_of({"error": {"message": "Wrong key"}}, status=401).error == "HTTP 401: Wrong key"
    assert "not a model list" in listing_of({"hello": 1}).error


def test_filtering_by_words_and_needs():
    entries = [
        {"id": "a(1)", "capabilities": {"tools": True}},
        {"id": "b", "capabilities": {"tools": False}},
        {"id": "c"},
    ]
    table = models_table(listing_of({"data": entries}), "generic")
    assert list(filter_models(table, "A(", [])["model"]) == ["a(1)"]
    assert list(filter_models(table, "", ["tools"])["model"]) == ["a(1)"]
    assert list(filter_models(table, "", ["tools"], keep_unknown=True)["model"]) == ["a(1)", "c"]
