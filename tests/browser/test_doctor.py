import json
import shlex

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.servers import completion, serve

KEY = "sk-proj-0123456789abcdefghijklmnop"
ERROR = (
    "openai.BadRequestError: Error code: 400 - {'error': {'message': \"Invalid schema for response_format 'pet': "
    "In context=('properties', 'owner'), 'additionalProperties' is required to be supplied and to be false.\"}}"
)


def curl(url, schema):
    body = {
        "model": "gpt-4o",
        "messages": [{"role": "user", "content": "It's Ada's cat."}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "pet", "strict": True, "schema": schema}},
    }
    data = shlex.quote(json.dumps(body, indent=2))
    return f"curl {url}/chat/completions -H 'Authorization: Bearer {KEY}' \\\n -d {data}"


def test_a_lost_constraint_is_predicted_witnessed_fixed_and_undone(app, page):
    do.visit(page, app.url)
    do.click(page, "Lost rules")
    written = do.editor_text(page)
    do.send(page)
    expect(do.verdict(page)).to_contain_text("Predicted by the doctor")
    do.click(page, "Open in the Doctor")
    expect(page.locator(".witness").first).to_contain_text("The model may send")
    expect(page.locator(".lines td.bad", has_text="multipleOf")).to_have_count(1)

    do.click(page, "Portability")
    expect(do.main_text(page)).to_contain_text("shannon-3 on responses takes it whole")
    do.click_cell(page, 0, 1)
    expect(do.main_text(page)).to_contain_text("Shannon 3 on chat, as an output schema")

    do.click(page, "Fix")
    do.click(page, "Apply")
    expect(do.editor(page)).not_to_contain_text("const")
    do.click(page, "Try it")
    do.send(page)
    expect(do.main_text(page)).to_contain_text("against your original schema")
    do.go_to(page, "Doctor")
    do.click(page, "Undo")
    expect(do.editor(page)).to_contain_text("const")
    assert do.editor_text(page) == written


def test_paste_a_curl_command_and_an_error_see_the_line_fix_send_valid(app, page, tmp_path):
    def strict(request):
        if request.body.count(b'"additionalProperties":false') == 2:
            request.reply(completion('{"owner": {"name": "Ada"}}'))
        else:
            request.reply({"error": {"message": ERROR}}, 400)

    owner = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    schema = {"type": "object", "properties": {"owner": owner}, "required": ["owner"], "additionalProperties": False}
    with serve(strict) as server:
        do.visit(page, app.url, "/doctor")
        do.click(page, "A failing request")
        do.paste(page, curl(server.url, schema))
        do.fill(page, "The provider's error (optional)", ERROR)
        expect(page.locator(".lines td.bad").last).to_contain_text('"owner": {')
        assert KEY not in do.editor_text(page)
        do.click(page, "Fix")
        do.click(page, "Apply")
        do.click(page, "Open and go on")
        assert server.requests == []
        do.send(page)
        expect(do.verdict(page)).to_contain_text("✓ Valid")
    assert not any(KEY.encode() in path.read_bytes() for path in (tmp_path / "home").iterdir())


def test_an_error_alone_then_with_its_schema(app, page):
    do.visit(page, app.url, "/doctor")
    do.click(page, "A failing request")
    do.fill(page, "The provider's error (optional)", "ApiError: 400 Keyword maxLength is not implemented")
    expect(page.get_by_text("This server or model does not take")).to_be_visible()
    do.paste(page, '{"type": "object", "properties": {\n"a": {"type": "string",\n"maxLength": 3}}}')
    expect(page.locator(".lines td.bad").last).to_contain_text('"maxLength": 3')


def test_an_unknown_rejection_is_called_that_and_shrunk(app, page):
    def picky(request):
        if b"maxLength" in request.body:
            request.reply({"error": {"message": "Flux capacitor mismatch"}}, 400)
        else:
            request.reply(completion("{}"))

    fields = {f"field{number}": {"type": "string"} for number in range(20)} | {"odd": {"maxLength": 3}}
    with serve(picky) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.paste(page, json.dumps({"type": "object", "properties": fields}))
        do.send(page)
        expect(do.main_text(page)).to_contain_text("We do not recognise this error")
        do.click(page, "Fix or shrink it in the Doctor")
        do.click(page, "Shrink it")
        do.send(page)
        expect(page.locator(".lines td.bad", has_text="maxLength")).to_have_count(1)
        expect(page.locator(".code pre").first).not_to_contain_text("field7")


def test_a_probe_fills_the_grid_and_becomes_evidence(app, page):
    do.visit(page, app.url, "/models")
    page.locator(".st-key-start-probe button").click()
    expect(do.main_text(page)).to_contain_text("Click a cell to open its exchanges", timeout=120_000)
    do.settle(page)
    do.click_cell(page, 0, 3, grid=1)
    expect(do.main_text(page)).to_contain_text("on chat: enforced")
    expect(do.main_text(page)).to_contain_text("Inspect request 1 of 2")
    do.go_to(page, "Structured output")
    do.click(page, "Lost rules")
    expect(page.locator(".finding", has_text="measured").first).to_be_attached()


def test_a_wide_schema_has_whole_witnesses_which_go_with_the_endpoint(app, page):
    fields = {f"field_{number}": {"type": "integer", "multipleOf": 5} for number in range(60)}
    do.visit(page, app.url, "/doctor")
    do.paste(page, json.dumps({"type": "object", "properties": fields, "required": [*fields]}))
    witness = page.locator(".witness pre").first
    assert json.loads(witness.text_content()).keys() == fields.keys()
    sign = "cell => getComputedStyle(cell, '::before').content"
    assert page.locator(".diff td.bad").first.evaluate(sign) == '"−"'

    page.get_by_test_id("stSidebar").get_by_text("responses", exact=True).click()
    expect(do.main_text(page)).to_contain_text("receives this as written")
    expect(page.locator(".witness, .diff td.bad")).to_have_count(0)


def test_a_refusal_is_foreseen_before_sending(app, page):
    with serve(lambda request: request.reply({"data": [{"id": "claude-haiku-4-5"}]})) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.choose(page, "Provider rules", "Anthropic")
        do.click(page, "messages")
        do.unfold(page, "Settings")
        do.fill(page, "Temperature", "1.5")
        expect(page.locator(".finding", has_text="must be from 0 to 1")).to_have_count(2)
    assert {request.command for request in server.requests} == {"GET"}
