"""Each way in which work could be lost, tried as a user would."""

import json
import signal
import sqlite3
import sys
import threading

import pytest
from playwright.sync_api import expect

from schemalab.history.store import Store
from schemalab.session import workspace_file
from schemalab.session.runs import load_run
from tests.browser import driver as do
from tests.browser.app_server import free_port, run_app, run_server
from tests.servers import completion, delta, serve, sse

SCHEMA = '{"type": "object", "title": "Mine"}'


def prompt(page):
    return page.get_by_label("User prompt", exact=True)


def stop_button(page):
    """Not Streamlit's own, which shows for a moment before our style sheet hides it."""
    return page.locator('[class*="st-key-stop-"] button')


def versions(page, words=""):
    do.click(page, "Earlier versions")
    dialog = page.get_by_role("dialog")
    if words:
        do.fill(page, "Search the versions", words)
    return dialog


def second_tab(page, url, path="/"):
    other = page.context.new_page()
    do.visit(other, url, path)
    return other


def test_two_tabs_keep_each_others_work_and_both_texts_of_one_field(app, page):
    do.visit(page, app.url)
    older = second_tab(page, app.url)
    do.paste(page, SCHEMA)
    do.fill(page, "User prompt", "From the first tab")
    prompt(older).fill("From the older tab")
    do.send(older)
    expect(do.verdict(older)).to_be_visible()
    expect(do.main_text(older)).to_contain_text("Both texts are kept")

    do.visit(page, app.url)
    expect(do.editor(page)).to_contain_text("Mine")
    expect(prompt(page)).to_have_value("From the older tab")
    expect(versions(page, "first tab")).to_contain_text("Two tabs changed it")
    do.click(page, "Restore")
    expect(prompt(page)).to_have_value("From the first tab")


def test_undo_much_later_touches_only_its_own_fields_and_can_be_redone(app, page):
    do.visit(page, app.url)
    do.paste(page, SCHEMA)
    do.click(page, "Ticket")
    do.fill(page, "User prompt", "Typed into the example")
    do.click(page, "responses")
    do.go_to(page, "Tools")
    expect(do.button(page, "Run to the end")).to_be_visible()
    do.fill(page, "User prompt", "Later work")
    do.click(page, "Undo: load an example")
    expect(do.main_text(page)).to_contain_text("Undone: load an example (Structured output)")
    expect(prompt(page)).to_have_value("Later work")
    do.go_to(page, "Structured output")
    expect(do.editor(page)).to_contain_text("Mine")
    expect(do.main_text(page)).to_contain_text("/responses")
    do.click(page, "Redo: load an example")
    expect(prompt(page)).to_have_value("Typed into the example")


def test_a_link_copied_at_once_is_current_and_what_it_replaces_comes_back_after_a_reload(app, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    do.visit(page, app.url)
    do.unfold(page, "Workspace")
    copy = page.get_by_test_id("stSidebar").locator(".copy")
    prompt(page).fill("Typed just now")
    copy.click()
    expect(copy).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert workspace_file.from_link(link.partition("?w=")[2]).workspace.output.prompt == "Typed just now"

    do.editor(page).click()
    page.keyboard.press("Control+A")
    page.keyboard.type("mine: 1")
    with page.expect_download() as download:
        do.button(page, "Download").click()
    assert json.loads(download.value.path().read_text())["output"]["schema"]["text"] == "mine: 1"

    page.goto(link)
    expect(do.main_text(page)).to_contain_text("Opened the workspace")
    do.visit(page, app.url)
    expect(versions(page)).to_contain_text("Before: open a workspace")
    do.click(page, "Restore")
    expect(do.editor(page)).to_contain_text("mine: 1")


def test_a_text_area_is_saved_without_leaving_it(app, page):
    do.visit(page, app.url)
    prompt(page).fill("Still typing")
    expect(do.main_text(page).locator(".code")).to_contain_text("Still typing")
    expect(prompt(page)).to_be_focused()
    do.visit(page, app.url)
    expect(prompt(page)).to_have_value("Still typing")


def test_a_reload_keeps_what_was_being_typed_in_any_kind_of_field(app, page):
    def type_and_reload(field, text):
        field.click()
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(text)
        do.visit(page, app.url)

    do.visit(page, app.url)
    do.choose(page, "Connection", "Custom URL")
    texts = {"User prompt": "Zoë's last words", "Model": "typed", "Extra body fields": "{}", "Token limit": "77"}
    for label, text in [*texts.items(), ("Token limit", "-5")]:
        do.unfold(page, "Settings")
        type_and_reload(page.get_by_label(label, exact=True), text)
    type_and_reload(do.editor(page), "mine: 1")
    do.unfold(page, "Settings")
    for label, text in texts.items():
        expect(page.get_by_label(label, exact=True)).to_have_value(text)
    assert do.editor_text(page) == "mine: 1"

    do.visit(page, app.url, "/doctor")
    do.click(page, "A failing request")
    error = page.get_by_label("The provider's error (optional)")
    error.fill("Bad request")
    page.reload()
    expect(error).to_have_value("Bad request")


def test_returning_to_a_tab_shows_what_another_has_changed(app, page):
    do.visit(page, app.url)
    do.fill(second_tab(page, app.url), "User prompt", "From the other tab")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(prompt(page)).to_have_value("From the other tab")


def test_what_reopen_and_open_and_go_on_replace_comes_back_after_a_reload(app, page):
    do.visit(page, app.url)
    do.send(page)
    expect(do.verdict(page)).to_be_visible()
    do.fill(page, "User prompt", "Before reopening")
    do.go_to(page, "History")
    do.open_run(page)
    do.click(page, "Reopen")
    expect(prompt(page)).not_to_have_value("Before reopening")
    do.fill(page, "User prompt", "Before going on")
    do.visit(page, app.url, "/doctor")
    do.click(page, "A failing request")
    do.paste(page, json.dumps({"model": "shannon-3", "messages": [{"role": "user", "content": "Pasted"}]}))
    do.click(page, "Open and go on")
    expect(prompt(page)).to_have_value("Pasted")
    for text in ("Before reopening", "Before going on"):
        do.visit(page, app.url)
        versions(page, text)
        do.click(page, "Restore")
        expect(prompt(page)).to_have_value(text)


@pytest.mark.parametrize("shared", ["0", "1"])
def test_an_open_tab_goes_on_after_a_restart(page, tmp_path, shared):
    port = free_port()
    command = [sys.executable, "-m", "schemalab", "--no-browser", "--port", str(port)]
    env = {"SCHEMALAB_HOME": str(tmp_path), "SCHEMALAB_SHARED": shared}
    with run_server(command, port, env) as app:
        do.visit(page, app.url)
        do.fill(page, "System prompt", "From before")
    expect(prompt(page)).to_be_disabled()
    do.editor(page).evaluate("(element, text) => element.env.editor.setValue(text)", SCHEMA)
    with run_server(command, port, env) as app:
        do.button(page, "responses").click()
        prompt(page).fill("The first edit")
        do.send(page)
        expect(do.verdict(page)).to_be_visible()
        do.visit(page, app.url)
        expect(prompt(page)).to_have_value("The first edit")
        expect(page.get_by_label("System prompt")).to_have_value("From before")
        expect(do.editor(page)).to_contain_text("Mine")
        expect(do.main_text(page)).to_contain_text("on responses")
        expect(do.main_text(page)).not_to_contain_text("Out of date")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_quitting_keeps_what_a_running_request_had_received(page, tmp_path, ending):
    def respond(request):
        if request.command == "GET":
            return request.reply({"data": [{"id": "m"}]})
        request.begin()
        request.wfile.write(sse(delta(content='{"name": "Grace')))
        return request.await_hang_up(60)

    with serve(respond) as server, run_app(tmp_path) as app:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.send(page)
        expect(page.locator(".live")).to_contain_text("Grace")
        app.process.send_signal(ending)
        app.process.wait(30)
    (entry,) = (store := Store.open(tmp_path / "history.sqlite3")).read("SELECT id FROM runs")
    run = load_run(store, *entry)
    assert (run.verdict.kind, run.reply.text) == ("interrupted", '{"name": "Grace')


def test_a_double_click_deletes_no_second_run(app, page):
    do.visit(page, app.url)
    for example in ("Ticket", "Tree"):
        do.click(page, example)
        do.send(page)
        expect(do.verdict(page)).to_be_visible()
    do.go_to(page, "History")
    do.open_run(page)
    do.button(page, "Delete").dblclick()
    do.settle(page)
    expect(do.main_text(page)).to_contain_text("2 runs.")
    page.keyboard.press("Escape")
    do.click(page, "Delete")
    do.button(page, "Delete this run").dblclick(delay=150)
    do.settle(page)
    expect(do.main_text(page)).to_contain_text("1 run.")


def test_a_draft_that_could_not_be_written_is_written_later(app, page):
    do.visit(page, app.url)
    database = sqlite3.connect(app.home / "history.sqlite3", isolation_level=None)
    database.execute("CREATE TRIGGER full BEFORE UPDATE ON fields BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    do.fill(page, "User prompt", "Typed on a full disk")
    expect(do.main_text(page)).to_contain_text("disk is full")
    database.execute("DROP TRIGGER full")
    do.click(page, "responses")
    expect(do.main_text(page)).not_to_contain_text("disk is full")
    assert (b'"Typed on a full disk"',) in database.execute("SELECT value FROM fields").fetchall()


def test_a_reload_finds_a_request_running_and_can_stop_it(app, page):
    def respond(request):
        if request.command == "GET" or b"Second" not in request.body:
            request.reply(completion('{"name": "Ada", "age": 36, "city": "London"}'))
        else:
            request.begin()
            request.wfile.write(sse(delta(content='{"name": "Grace')))
            request.await_hang_up(60)

    with serve(respond) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.send(page)
        expect(do.verdict(page)).to_be_visible()
        do.fill(page, "User prompt", "Second")
        do.send(page)
        expect(page.locator(".live")).to_contain_text("Grace")
        page.reload()
        expect(page.locator(".live")).to_contain_text("Grace")
        expect(page.locator(".verdict")).to_have_count(0)
        stop_button(page).click()
        expect(do.verdict(page)).to_contain_text("Interrupted")


def test_run_to_the_end_goes_on_with_no_page_open(app, page):
    go_on, finished = threading.Event(), threading.Event()
    call = {"id": "1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": "Paris"}'}}

    def respond(request):
        if request.command == "GET":
            request.reply({"data": [{"id": "m"}]})
        elif b'"role":"tool"' in request.body:
            request.reply(completion("It is cloudy."))
            finished.set()
        else:
            go_on.wait(60)
            request.reply(completion(finish="tool_calls", tool_calls=[call]))

    with serve(respond) as server:
        do.visit(page, app.url, "/tools")
        do.connect(page, server.url)
        do.button(page, "Run to the end").click()
        expect(stop_button(page)).to_be_visible()
        do.go_to(page, "Doctor")
        expect(do.button(page, "Stop what is running: tools")).to_be_visible()
        page.goto("about:blank")
        go_on.set()
        assert finished.wait(30)
        do.visit(page, app.url, "/tools")
        expect(do.main_text(page)).to_contain_text("Ran to the end.")
        expect(do.main_text(page)).to_contain_text("It is cloudy.")


def test_a_comparison_outlasts_a_dropped_socket_and_a_reload(app, page):
    page.add_init_script(
        "const send = WebSocket.prototype.send;"
        "WebSocket.prototype.send = function (data) { window.socket = this; send.call(this, data); };"
    )
    go_on = threading.Event()

    def respond(request):
        if request.command == "POST":
            go_on.wait(60)
        request.reply(completion("{}") | {"data": [{"id": "m"}]})

    with serve(respond) as server:
        do.visit(page, app.url, "/compare")
        do.connect(page, server.url)
        do.send(page)
        expect(stop_button(page)).to_be_visible()
        page.evaluate("window.dropped = socket; socket.close()")
        page.wait_for_function("socket !== dropped")
        expect(stop_button(page)).to_be_enabled()
        page.reload()
        expect(stop_button(page)).to_be_visible()
        go_on.set()
        expect(do.button(page, "Pass rates")).to_be_visible()
        assert sum(request.command == "POST" for request in server.requests) == 15


def test_a_fix_can_be_taken_back_after_an_edit(app, page):
    do.visit(page, app.url)
    do.click(page, "Lost rules")
    original = do.editor_text(page)
    do.click(page, "Open in the Doctor")
    do.click(page, "Fix")
    do.click(page, "Apply")
    do.paste(page, do.editor_text(page).replace("{", '{"title": "Edited since",', 1))
    do.click(page, "Undo")
    expect(do.editor(page)).not_to_contain_text("Edited since")
    assert do.editor_text(page) == original
    expect(versions(page)).to_contain_text("Edited since")


def test_a_tick_outlasts_an_older_tab_and_going_back_to_ones_own_work(app, page):
    path = "/learn?lesson=asking-for-json"
    do.visit(page, app.url, path)
    older = second_tab(page, app.url, path)
    do.fill(page, "System prompt", "My own words")
    do.click(page, "Solution")
    do.click(page, "Put it in place")
    do.send(page)
    expect(do.main_text(page)).to_contain_text("Step 1 done")
    do.click(page, "Back to my own work")
    do.fill(older, "User prompt", "From the older tab")
    do.visit(page, app.url, path)
    expect(page.locator(".st-key-lesson-steps")).to_contain_text("✓ 1.")
    expect(page.get_by_label("System prompt")).to_have_value("My own words")
