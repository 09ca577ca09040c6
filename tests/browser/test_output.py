import json
import threading

import pytest
from playwright.sync_api import expect

from schemalab.session import examples
from schemalab.text import jsontext
from tests.browser import driver as do
from tests.browser.app_server import free_port
from tests.servers import completion, delta, serve, sse

PERSON = '{"name": "Ada", "age": 36, "city": "London"}'


def model_server(respond):
    return serve(
        lambda request: request.reply({"data": [{"id": "m"}]}) if request.command == "GET" else respond(request)
    )


def sent(server):
    return [json.loads(request.body) for request in server.requests if request.command == "POST"]


def test_first_click_to_valid_on_the_first_screen_with_no_outside_request(app, page):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    do.visit(page, app.url)
    do.send(page)
    expect(do.verdict(page)).to_contain_text("✓ Valid")
    expect(do.main_text(page)).to_contain_text("Simulated answer")
    for part in (do.verdict(page), do.button(page, "Send"), page.locator("iframe").first):
        expect(part).to_be_in_viewport(ratio=1)
    assert [address for address in addresses if not address.startswith((app.url, "data:", "blob:"))] == []


def test_on_a_narrow_dark_window_the_verdict_comes_into_view(app, new_page):
    page = new_page(viewport={"width": 480, "height": 768}, color_scheme="dark")
    page.goto(app.url)
    expect(do.button(page, "Send")).to_be_in_viewport(ratio=1)
    do.send(page)
    expect(do.verdict(page)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("how", ["click", "double click", "shortcut"])
def test_typing_and_sending_at_once_sends_the_last_keystroke_once(app, page, how):
    with model_server(lambda request: request.reply(completion(PERSON))) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.paste(page, '{"title": ""}')
        for _ in range(2):
            page.keyboard.press("ArrowLeft")
        page.keyboard.type("last")
        if how == "shortcut":
            page.keyboard.press("Control+Enter")
        else:
            do.button(page, "Send").click(click_count=1 if how == "click" else 2)
        expect(do.verdict(page)).to_contain_text("✓ Valid")
        do.settle(page)
    assert [body["response_format"]["json_schema"]["schema"] for body in sent(server)] == [{"title": "last"}]


def test_a_click_and_a_page_switch_in_mid_stream_lose_nothing(app, page):
    go_on = threading.Event()

    def respond(request):
        request.begin()
        request.wfile.write(sse(delta(reasoning_content="Pondering."), delta(content=PERSON[:15])))
        go_on.wait(120)
        request.wfile.write(sse(delta("stop", content=PERSON[15:])))

    with model_server(respond) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.send(page)
        expect(page.locator(".live .tree")).to_contain_text('name: "Ada"')
        page.get_by_text("Inspect this exchange").click()
        expect(do.main_text(page)).to_contain_text('reasoning "Pondering."')
        do.go_to(page, "Tools")
        expect(do.main_text(page)).to_contain_text("Tool choice")
        go_on.set()
        do.go_to(page, "Structured output")
        expect(do.verdict(page)).to_contain_text("✓ Valid")
        expect(page.locator(".tree").first).to_contain_text('"London"')
    assert len(sent(server)) == 1


def test_stop_closes_a_silent_socket(app, page):
    with model_server(lambda request: request.await_hang_up(120)) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.send(page)
        expect(do.main_text(page)).to_contain_text("Waiting for the server")
        do.button(page, "Stop").click()
        assert server.hung_up.wait(30)
        expect(do.verdict(page)).to_contain_text("You stopped the request")


@pytest.mark.parametrize(("path", "words"), [("/tools", "Tool choice"), ("/models", "12 of 12 models")])
def test_a_deep_link_works_on_a_cold_server(cold_app, page, path, words):
    do.visit(page, cold_app.url, path)
    expect(do.main_text(page)).to_contain_text(words)
    expect(page.get_by_test_id("stHeader")).to_contain_text("Structured output")


def test_failures_give_plain_words_and_keep_the_input(app, page):
    def html(request):
        request.begin(502, "text/html")
        request.wfile.write(b"<html><h1>Bad gateway</h1></html>")

    def broken(request):
        request.begin()
        request.wfile.write(sse(delta(content='{"name": "Partial')))

    failures = {
        "HTTP 401: Wrong key [hidden]": lambda request: request.reply({"error": "Wrong key typed-0123456"}, 401),
        "HTTP 502: Bad gateway": html,
        '{"name": "Partial': broken,
    }
    with model_server(lambda request: list(failures.values())[len(sent(server)) - 1](request)) as server:
        do.visit(page, app.url)
        do.connect(page, server.url, "typed-0123456")
        for words in failures:
            do.send(page)
            expect(do.main_text(page)).to_contain_text(words)
            do.settle(page)
    do.fill(page, "Base URL", f"http://127.0.0.1:{free_port()}")
    expect(page.get_by_label("Key", exact=True)).to_have_value("")
    do.send(page)
    expect(do.verdict(page)).to_contain_text("Could not reach")
    assert do.editor_text(page) == examples.output("Person").schema.text


def test_errors_show_in_the_gutter_as_you_type(app, page):
    do.visit(page, app.url)
    for text, words in (('{\n"type": "object"\n"a": 1}', "Line 3"), ('{\n"type": "strng"}', "string")):
        do.paste(page, text)
        expect(page.locator(".sl .bad, .sl .finding").first).to_contain_text(words)
        expect(do.editor(page).locator(".ace_gutter-cell.ace_error")).to_have_count(1)


def test_a_models_text_stays_text(app, page):
    with serve(lambda request: request.reply({})) as images:
        hostile = f"![x]({images.url}/a) <img src='{images.url}/b'> :red[x] $a$"
        call = {"id": hostile, "function": {"name": hostile, "arguments": json.dumps({hostile: hostile})}}
        with model_server(lambda request: request.reply(completion(hostile, tool_calls=[call]))) as server:
            do.visit(page, app.url, "/tools")
            do.connect(page, server.url)
            do.choose(page, "Model", hostile)
            do.send(page)
            expect(do.main_text(page)).to_contain_text(f"Result of {hostile}")
            do.unfold(page, "Inspect round 1")
            for title, words in (("Models", f"Probe {hostile}"), ("History", "Unknown tool")):
                do.go_to(page, title)
                if title == "History":
                    do.open_run(page)
                expect(do.main_text(page)).to_contain_text(words)
                expect(page.locator("img")).to_have_count(0)
    assert images.requests == []


@pytest.mark.parametrize("has_clipboard", [True, False], ids=["secure page", "plain HTTP"])
def test_copy_gives_the_request_exactly(app, new_page, has_clipboard):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    if not has_clipboard:
        page.add_init_script("navigator.clipboard.writeText = undefined")
    prompt = f"<img src=x> &amp; `two  spaces` 你好 {has_clipboard}"
    do.visit(page, app.url)
    do.fill(page, "User prompt", prompt)
    do.button(page, "Copy").click()
    expect(do.button(page, "Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert json.loads(copied)["messages"][-1]["content"] == prompt
    assert copied == jsontext.pretty(json.loads(copied))
