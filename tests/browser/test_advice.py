import json

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.servers import completion, serve

INVOICE = """from pydantic import BaseModel

class Invoice(BaseModel):
    number: str
    taxes: dict[str, float]
"""
ANSWER = {"number": "1", "taxes": [{"key": "vat", "value": 0.2}]}


def respond(handler):
    handler.reply(completion(json.dumps(ANSWER)) if handler.body else {"data": [{"id": "gpt-4.1"}]})


def test_a_class_gets_a_finding_on_its_field_and_its_advice_leads_to_a_valid_answer(app, page):
    with serve(respond) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.choose(page, "Provider rules", "OpenAI")
        do.paste(page, INVOICE)
        expect(do.main_text(page)).to_contain_text("Line 5: Invoice.taxes: Strict mode has no free-form objects")
        expect(do.editor(page).locator(".ace_gutter-cell.ace_error")).to_have_text("5")
        expect(do.main_text(page)).to_contain_text("Judged as the SDK helper sends it: OpenAI's parse()")

        do.click(page, "Open in the Doctor")
        expect(do.main_text(page)).to_contain_text("taxes: list[Tax]")
        do.click(page, "Fix")
        expect(do.main_text(page)).to_contain_text("After the fix")
        do.click(page, "Apply")
        expect(do.editor(page)).to_contain_text("list[Tax]")
        do.click(page, "Try it")
        do.send(page)
        expect(do.verdict(page)).to_contain_text("Valid")
    sent = json.loads(server.requests[-1].body)["response_format"]["json_schema"]["schema"]
    assert sent["$defs"]["Tax"]["additionalProperties"] is False

    page.get_by_text("SDK helper", exact=True).click()
    expect(do.main_text(page)).to_contain_text("the SDK helper is turned off")
    expect(do.editor(page)).to_contain_text("schemalab: no helper")


def test_fix_for_several_providers_names_the_rules_that_collide(app, page):
    do.visit(page, app.url, "/doctor")
    do.paste(page, json.dumps({"type": "object", "properties": {f"f{n}": {"type": "string"} for n in range(17)}}))
    do.click(page, "Fix")
    for label in ("OpenAI", "Anthropic"):
        page.get_by_role("combobox", name="Also for").fill(label)
        page.get_by_role("option", name=label, exact=True).click()
        do.settle(page)
    expect(do.main_text(page)).to_contain_text("No one schema serves both OpenAI and Anthropic")
    expect(do.main_text(page)).to_contain_text("anthropic.too-many-unions")
