"""Images and documents in each format's spelling, judged by the makers' own types."""

import base64
import json

import pytest
from msgspec.structs import replace

import schemalab
from schemalab import limits, providers, wire
from schemalab.conversation.attachments import PDF, SOME_IMAGE, Attachment
from schemalab.conversation.task import Task
from schemalab.conversation.turns import Call, Result, Text, Turn
from schemalab.errors import SchemaLabError
from tests.attached import b64, files_in, image, pdf
from tests.servers import serve
from tests.wire import makers

CHECKS = makers.CHECKS | makers.TURN_CHECKS
PICTURE, DOCUMENT = Attachment.of_bytes(image(), "scan.png"), Attachment.of_bytes(pdf(), "Q3_report.v2.pdf")
every_format = pytest.mark.parametrize("endpoint", wire.FORMATS)


def encode(endpoint, *turns, provider="generic", model="m"):
    return wire.encode(Task(turns), providers.target(provider, model, endpoint))


def asking(*attachments):
    return Turn.say("user", "What is this?", attachments)


def with_result(*attachments, message=()):
    calls = Turn("assistant", (Call("c1", "shoot", "{}"), Call("c2", "count", "{}")))
    return asking(), calls, Turn("tool", (Result("c1", "Done.", attachments=attachments), Result("c2", "7"), *message))


def sent_files(encoded):
    return files_in(wire.serialise(encoded.body))


@every_format
@pytest.mark.slow
def test_the_bytes_arrive_unchanged_in_a_body_that_the_makers_types_pass(endpoint, tmp_path):
    files = {"a.png": image(), "b.png": image("JPEG"), "c": image("WEBP"), "d.gif": image("GIF"), "e.pdf": pdf()}
    if endpoint == "ollama":
        del files["e.pdf"]
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with serve(lambda handler: handler.reply({}, 400)) as server:
        lab = schemalab.connect(server.url, model="m", endpoint=endpoint, stream=False)
        lab.ask("What is this?", attach=[tmp_path / name for name in files])
    (received,) = server.requests
    assert files_in(received.body) == list(files.values())
    assert endpoint == "ollama" or b"jpeg" in received.body  # whatever its name says
    CHECKS[endpoint](wire.Request(endpoint, json.loads(received.body), "m"))


@every_format
@pytest.mark.slow
def test_results_urls_and_uploads_pass_the_makers_types(endpoint):
    urls = ("https://a.test/a.png", "https://a.test/b", "https://a.test/c.pdf", "s3://bucket/d.pdf", "gs://b/e.jpg")
    uploads = [
        Attachment(media_type, file_id="files/f1", issuer=issuer)
        for issuer in ("responses", "messages", "gemini")
        for media_type in (PDF, SOME_IMAGE)
    ]
    turns = (asking(*map(Attachment.of, urls), *uploads), *with_result(PICTURE, DOCUMENT)[1:])
    for provider, model in (("generic", "m"), ("gemini", "gemini-3-pro")):
        encoded = encode(endpoint, *turns, provider=provider, model=model)
        CHECKS[endpoint](encoded.request)
        assert sent_files(encoded) == [image()] + [pdf()] * (endpoint != "ollama")


@pytest.mark.parametrize("endpoint", ["responses", "messages", "converse", "ollama"])
def test_a_results_image_stands_in_the_result(endpoint):
    encoded = encode(endpoint, *with_result(PICTURE))
    first, second = wire.read_request(encoded.request).turns[-1].results
    assert (first.content, [each.data for each in first.attachments]) == ("Done.", [PICTURE.data])
    assert not second.attachments


@pytest.mark.parametrize(("endpoint", "model"), [("chat", "m"), ("gemini", "gemini-2.5-flash")])
def test_where_no_result_can_hold_an_image_it_follows_all_the_results(endpoint, model):
    encoded = encode(endpoint, *with_result(PICTURE, message=[Text("Be brief.")]), provider="gemini", model=model)
    *_, results, user = wire.read_request(encoded.request).turns
    assert [result.content for result in results.results] == ["Done.", "7"]
    assert user.parts == (Text("Attached to the result of c1:"), replace(PICTURE, name=""), Text("Be brief."))
    assert "a user message follows" in encoded.notes[-1]


def test_gemini_3_takes_an_image_inside_the_response():
    body = encode("gemini", *with_result(PICTURE), provider="gemini", model="gemini-3-pro").body
    inside = body["contents"][-1]["parts"][0]["functionResponse"]["parts"]
    assert inside == [{"inlineData": {"mimeType": "image/png", "data": PICTURE.data}}]


@every_format
@pytest.mark.parametrize("origin", wire.FORMATS)
def test_a_pasted_requests_files_survive_an_edit_and_a_switch(origin, endpoint):
    pasted = encode(origin, asking(PICTURE, DOCUMENT)).request
    task = wire.read_request(pasted)
    (turn,) = task.turns
    edited = replace(task, turns=(turn.reworded("And now?", turn.attachments),))
    encoded = wire.encode(edited, providers.target("generic", "m", endpoint))
    assert sent_files(encoded) == [image()] + [pdf()] * ("ollama" not in (origin, endpoint))
    assert b"And now?" in wire.serialise(encoded.body)
    assert len(encoded.left_behind) == (endpoint == "ollama" != origin)
    assert wire.encode(task, providers.target("generic", "m", origin)).request == pasted


@pytest.mark.parametrize(
    ("endpoint", "attachment", "said"),
    [
        ("ollama", DOCUMENT, "Q3_report.v2.pdf (ollama takes no PDF)"),
        ("ollama", "https://a.test/a.png?size=2", "a.png (ollama takes no URL)"),
        ("converse", "https://a.test/a.png", "a.png (converse takes no URL but an s3: one)"),
        ("chat", "https://a.test/a.pdf", "a.pdf (chat takes no document by URL)"),
        ("responses", "gs://bucket/a.pdf", "a.pdf (responses takes no gs: URL)"),
        ("messages", image("TIFF"), "an image (messages takes no image/tiff)"),
        ("chat", Attachment(SOME_IMAGE, file_id="f1", issuer="responses"), "f1 (chat takes no image by its id)"),
        ("gemini", Attachment(PDF, file_id="f1", issuer="messages"), "f1 (gemini takes no upload from another API)"),
    ],
    ids=range(8),
)
def test_what_a_format_cannot_take_is_named_and_the_rest_is_sent(endpoint, attachment, said):
    encoded = encode(endpoint, asking(Attachment.of(attachment)))
    assert encoded.left_behind == (said,)
    assert encoded.body == encode(endpoint, asking()).body


def moved(endpoint, *parts, origin="chat"):
    task = wire.read_request(wire.Request(origin, {"messages": [{"role": "user", "content": list(parts)}]}))
    return wire.encode(task, providers.target("generic", "m", endpoint))


def test_detail_names_ids_and_order_travel_where_they_can():
    parts = (
        {"type": "text", "text": "First:"},
        {"type": "image_url", "image_url": {"url": "https://a.test/a", "detail": "low"}},
        {"type": "text", "text": "Then:"},
        {"type": "file", "file": {"file_id": "file-1"}},
        {"type": "file", "file": {"filename": "a.pdf", "file_data": b64(pdf())}},
    )
    assert moved("responses", *parts).body["input"][0]["content"] == [
        {"type": "input_text", "text": "First:"},
        {"type": "input_image", "image_url": "https://a.test/a", "detail": "low"},
        {"type": "input_text", "text": "Then:"},
        {"type": "input_file", "file_id": "file-1"},
        {"type": "input_file", "filename": "a.pdf", "file_data": f"data:application/pdf;base64,{b64(pdf())}"},
    ]
    encoded = moved("messages", *parts)
    assert encoded.body["messages"][0]["content"][-1]["title"] == "a.pdf"
    assert encoded.left_behind == (
        "detail: low for a (messages has no such field)",
        "file-1 (messages takes no upload from another API)",
    )


def test_what_an_attachment_cannot_hold_of_its_block_is_named():
    block = {"type": "document", "source": {"type": "url", "url": "https://a.test/a"}, "citations": {"enabled": True}}
    encoded = moved("responses", block, origin="messages")
    assert encoded.body["input"][0]["content"] == [{"type": "input_file", "file_url": "https://a.test/a"}]
    assert encoded.left_behind == ("citations from the imported messages request",)


def test_googles_url_safe_base64_and_a_wrong_type_are_put_right_elsewhere():
    blob = {"mime_type": "image/jpeg", "data": base64.urlsafe_b64encode(image()).decode()}
    (turn,) = wire.read_request(wire.Request("gemini", {"contents": [{"parts": [{"inline_data": blob}]}]})).turns
    assert turn.attachments == (Attachment("image/png", b64(image())),)


def test_converse_gets_names_that_it_takes_and_no_two_alike():
    documents = (DOCUMENT, DOCUMENT, replace(DOCUMENT, name="報告.pdf"))
    (message,) = encode("converse", asking(*documents)).body["messages"]
    names = [block["document"]["name"] for block in message["content"][:3]]
    assert names == ["Q3 report v2", "Q3 report v2 (2)", "document"]


@every_format
def test_a_file_without_a_prompt_sends_no_empty_text(endpoint):
    assert b'"text"' not in wire.serialise(encode(endpoint, Turn.say("user", "", (PICTURE,))).body)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (b"", "is empty"),
        (b"name,age\n", "neither by its content"),
        (b"PK\x03\x04" + bytes(100), "application/zip by its content"),
        ("no/such/file.png", "No such file"),
        ("file:///a.png", "is not a file's URL"),
        ("data:image/png;base64,abc", "damaged"),
        (7, "a path, a URL or bytes"),
    ],
    ids=range(7),
)
def test_what_cannot_be_attached_says_why(source, said):
    with pytest.raises(SchemaLabError, match=said):
        Attachment.of(source)


def test_the_limit_on_a_file_is_exact(shared_machine):
    assert Attachment.of(pdf(limits.ATTACHMENT_BYTES)).size == limits.ATTACHMENT_BYTES
    with pytest.raises(SchemaLabError, match="limit of 2 MB"):
        Attachment.of(pdf(limits.ATTACHMENT_BYTES + 1))
