import io

import pytest

import schemalab
from tests.attached import b64, files_in, image, pdf
from tests.servers import completion, serve


@pytest.fixture
def server():
    with serve(lambda handler: handler.reply(completion("{}"))) as running:
        yield running


@pytest.fixture
def lab(server):
    return schemalab.connect(server.url, model="m", stream=False)


def test_a_conversation_keeps_its_files_from_round_to_round_and_shows_no_base64(lab, server, tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(pdf())
    chat = lab.conversation("Read this.", attach=path)
    chat.step()
    answer = chat.step(attach=[image()])
    assert [files_in(request.body) for request in server.requests] == [[pdf()], [pdf(), image()]]
    assert answer.request["messages"][0]["content"][0]["file"]["file_data"].endswith(b64(pdf()))
    assert "report.pdf" in chat._repr_html_()
    assert not files_in(chat._repr_html_().encode())


def test_a_comparison_sends_the_files_with_every_prompt(lab, server):
    lab.compare(["One", "Two"], {"type": "object"}, attach=[image()], repeats=1)
    assert [files_in(request.body) for request in server.requests] == [[image()]] * 6


def test_a_file_that_the_endpoint_cannot_take_stops_the_request(lab, server):
    with pytest.raises(schemalab.SchemaLabError, match="ollama takes no PDF"):
        lab.using(endpoint="ollama").ask("Read this.", attach=[pdf()])
    with pytest.raises(schemalab.SchemaLabError, match="ollama takes no PDF"):
        lab.compare("Read this.", {"type": "object"}, attach=[pdf()], endpoints=["chat", "ollama"])
    assert not server.requests


def test_a_url_is_passed_on_and_never_fetched(lab, server):
    lab.ask("What is this?", attach=[f"{server.url}/cat.png"])
    (request,) = server.requests
    assert f'"url":"{server.url}/cat.png"'.encode() in request.body


def test_an_open_file_is_not_taken_for_a_list_of_its_lines(lab):
    with pytest.raises(schemalab.SchemaLabError, match="a path, a URL or bytes, not BytesIO"):
        lab.ask("What is this?", attach=io.BytesIO(image()))
