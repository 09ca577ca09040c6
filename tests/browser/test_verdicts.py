import json

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.browser.test_output import PERSON, model_server
from tests.servers import completion

SCHEMA = '{"type": "object", "properties": {"pet": {"type": "string"}}}'


def test_every_choice_is_shown_with_its_own_verdict(app, page):
    endings = [(PERSON, "stop"), ("Sure thing!", "stop"), (PERSON, "bored")]
    choices = [completion(*ending)["choices"][0] | {"index": index} for index, ending in enumerate(endings)]
    with model_server(lambda request: request.reply({"choices": choices})) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.send(page)
        expect(do.verdict(page)).to_contain_text("✕ Not JSON")
    for words in ("Choice 1: Valid", "Choice 2: Not JSON", "Sure thing!", '"bored" is not one that we know'):
        expect(do.main_text(page)).to_contain_text(words)


def test_import_tells_schemas_from_examples_and_asks_when_unsure(app, page):
    label = "A schema, Pydantic, Zod or TypeScript source, or example answers: one, or one a line"
    do.visit(page, app.url)
    do.paste(page, '{"pet": "Rex"}')
    do.send(page)
    expect(do.verdict(page)).to_contain_text("Not checked")

    do.click(page, "Import")
    do.fill(page, label, SCHEMA)
    do.click(page, "Make a schema")
    expect(page.get_by_text("Read it as a schema.")).to_be_visible()
    assert do.editor_text(page) == SCHEMA

    do.click(page, "Import")
    unclear = {"name": "book.json", "mimeType": "application/json", "buffer": b'{"title": "Dune"}'}
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(unclear)
    expect(page.get_by_text("Is book.json a schema or an example answer?")).to_be_visible()
    assert do.editor_text(page) == SCHEMA
    do.click(page, "It is an example")
    expect(page.get_by_text("Made a schema from one example answer.")).to_be_visible()
    assert json.loads(do.editor_text(page))["required"] == ["title"]
