import json
import shlex

from playwright.sync_api import expect

from schemalab import wire
from tests.browser import driver as do
from tests.servers import serve
from tests.wire.native import SIGNATURE, WEATHER, answer, respond_with, signed_call


def test_a_pasted_gemini_request_goes_on_with_its_signature_and_then_on_converse(app, page):
    body = {
        "contents": [{"role": "user", "parts": [{"text": "How is Oslo?"}]}],
        "tools": [{"function_declarations": [WEATHER]}],
    }
    replies = (signed_call("gemini"), signed_call("gemini"), answer("converse", "Cloud", "y."))
    with serve(respond_with(*replies)) as server:
        do.visit(page, app.url, "/doctor")
        picker = page.get_by_test_id("stSidebarUserContent").get_by_role("radio")
        expect(picker).to_have_text(["chat", "responses", "messages"])
        do.click(page, "A failing request")
        do.paste(page, f"curl {server.url}/models/m:streamGenerateContent -d {shlex.quote(json.dumps(body))}")
        do.click(page, "Open and go on")
        expect(picker).to_have_text(list(wire.FORMATS))
        for sent in (1, 2):
            do.send(page)
            expect(do.main_text(page)).to_contain_text(f"Send round {sent + 1}")
            expect(do.main_text(page)).to_contain_text("Arguments valid")
            do.settle(page)
            do.fill(page, "Result of get_weather", "cloudy")
        do.click(page, "converse")
        expect(do.main_text(page)).to_contain_text("a thought signature")
        expect(page.get_by_test_id("stSidebarUserContent")).to_contain_text("signing (SigV4) is not offered")
        do.send(page)
        expect(do.verdict(page)).to_contain_text("Text answer")
        do.unfold(page, "Inspect")
        do.click(page, "Raw reply")
        expect(do.main_text(page)).to_contain_text("messageStop")
    first, second, third = (request.body for request in server.requests)
    assert json.loads(first) == body
    assert (SIGNATURE.encode() in second, SIGNATURE.encode() in third) == (True, False)


def test_a_request_in_an_unknown_format_stays_in_its_editor_and_asks_for_the_format(app, page):
    do.visit(page, app.url, "/doctor")
    do.click(page, "A failing request")
    do.paste(page, '{"model": "m", "prompt": ')
    expect(do.main_text(page)).to_contain_text("The request cannot be read")
    do.paste(page, '{"model": "m", "prompt": "Hi"}')
    expect(do.main_text(page)).to_contain_text("the format of this request is unknown")
    do.choose(page, "Format", "ollama")
    expect(do.main_text(page)).to_contain_text("ollama takes the conversation in messages")
