"""Real applications' requests, in all six formats."""

import json
import re
import shlex
from urllib.parse import unquote, urlsplit

import pytest

from schemalab import providers, wire
from schemalab.importers.request_file import read_request_file
from schemalab.session.opening import open_request
from tests.sessions import new_session
from tests.shared_data import json_lines

CAPTION = re.compile(r"Attached to the result of \S+?:")  # of a file that a result cannot hold in some format
every_format = pytest.mark.parametrize("endpoint", wire.FORMATS)


def recorded(endpoint):
    rows = [row for row in json_lines("recorded/requests.jsonl") if row["format"] == endpoint]
    assert len(rows) > 40
    return rows


def pasted(row):
    return read_request_file(f"curl {shlex.quote(row['url'])} -d {shlex.quote(json.dumps(row['request']))}")


@pytest.mark.slow
@every_format
def test_each_is_recognised_with_its_url_opens_and_is_written_back_the_same(endpoint):
    session = new_session()
    for row in recorded(endpoint):
        file = pasted(row)
        assert (file.endpoint, file.body) == (endpoint, row["request"]), row["id"]
        address = unquote(wire.url_of(file.request, file.base_url)).removesuffix("?alt=sse")
        is_at_root = urlsplit(row["url"]).path == wire.path_of(file.request)  # a bare host is given /v1
        assert is_at_root or address == unquote(row["url"]).removesuffix("?alt=sse"), row["id"]
        page = open_request(session.workspace, file.request)
        written = session.prepare(getattr(session.workspace, page), from_start=False).encoded.request
        assert wire.serialise(written.body) == wire.serialise(row["request"]), row["id"]
        assert wire.path_of(written) == wire.path_of(file.request), row["id"]


@pytest.mark.parametrize("endpoint", ["gemini", "converse", "responses"])
def test_a_format_with_fields_of_its_own_is_recognised_without_the_url(endpoint):
    assert [row["id"] for row in recorded(endpoint) if wire.detect_endpoint(row["request"]) != endpoint] == []


@pytest.mark.parametrize("endpoint", ["chat", "messages"])
def test_no_compatible_request_is_taken_for_a_native_one(endpoint):
    assert {wire.detect_endpoint(row["request"]) for row in recorded(endpoint) if row["provider"] != "ollama"} <= {
        "chat",
        "messages",
    }


@pytest.mark.slow
@every_format
def test_each_moves_to_every_other_format_with_its_words_calls_and_results(endpoint):
    def substance(task):
        turns = [turn for turn in task.turns if turn.role != "system"]
        return (
            "".join("".join(CAPTION.sub("", turn.text).split()) for turn in turns),
            [(call.name, call.parsed_arguments() or {}) for turn in turns for call in turn.calls],
            sum(len(turn.results) for turn in turns),
            [tool.name for tool in task.tools if not tool.built_in],
            task.output.schema,
        )

    for row in recorded(endpoint)[::5]:
        task = wire.read_request(wire.Request(endpoint, row["request"], row["model"]))
        for other in wire.FORMATS:
            moved = wire.encode(task, providers.Target("generic", row["model"], other)).request
            assert substance(wire.read_request(moved)) == substance(task), (row["id"], other)
