"""Ctrl+Enter, Tab, and Import's dialog."""

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.local_programs import vllm

EXAMPLE = '{"name": "Ada", "age": 36, "pets": []}'


def test_ctrl_enter_sends_only_from_a_box_of_the_request(app, page):
    with vllm() as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.unfold(page, "Settings")
        for label in ("Base URL", "Key", "Extra body fields", "Extra headers"):
            page.get_by_label(label, exact=True).press("Control+Enter")
        do.click(page, "Import")
        page.get_by_role("dialog").locator("textarea").fill(EXAMPLE)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("dialog")).to_contain_text("its items are taken for strings: pets")
        do.click(page, "Done")
        expect(do.main_text(page)).to_contain_text("No known rule of this target rejects")
        assert {request.command for request in server.requests} == {"GET"}
        page.get_by_label("User prompt").press("Control+Enter")
        expect(do.verdict(page)).to_be_visible()
    assert [request.command for request in server.requests].count("POST") == 1


def test_import_shows_its_error_in_view_and_keeps_the_paste(app, page):
    box = page.get_by_role("dialog").locator("textarea")
    do.visit(page, app.url)
    do.click(page, "Import")
    box.fill('{"a": 1 "b"}')
    do.click(page, "Make a schema")
    expect(page.get_by_role("dialog").locator(".notice.bad")).to_be_in_viewport(ratio=1)
    expect(box).to_be_in_viewport(ratio=1)
    box.fill('{"type": "object"}')
    page.keyboard.press("Escape")
    do.settle(page)
    do.visit(page, app.url)
    do.click(page, "Import")
    expect(box).to_have_value('{"type": "object"}')
    do.click(page, "Make a schema")
    expect(page.get_by_text("Read it as a schema.")).to_be_in_viewport()


def test_tab_indents_until_escape_and_passes_through_otherwise(app, page):
    def is_in_editor():
        return page.evaluate("document.activeElement.tagName") == "IFRAME"

    do.visit(page, app.url)
    do.paste(page, "{}")
    page.keyboard.press("Tab")
    assert is_in_editor()
    for key, is_inside in (("Escape", True), ("Tab", False), ("Shift+Tab", True), ("Shift+Tab", False)):
        page.keyboard.press(key)
        assert is_in_editor() == is_inside, key
    assert do.editor_text(page) == "{}  "


def test_history_is_one_stop_whose_rows_the_arrows_reach(app, page):
    do.visit(page, app.url)
    for example, verdict in (("Lost rules", "Invalid"), ("Person", "✓ Valid")):
        do.click(page, example)
        do.send(page)
        expect(do.verdict(page)).to_contain_text(verdict)
    do.go_to(page, "History")
    do.runs(page).first.get_by_role("button").press("Tab")
    expect(do.button(page, "Delete all")).to_be_focused()
    for key in ("Shift+Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(do.verdict(page)).to_contain_text("Invalid")


def test_a_key_makes_no_choice_that_a_reconnecting_app_would_drop(app, page):
    set_state = "(element, state) => element.dataset.testConnectionState = state"
    endpoint = page.get_by_role("radio", name="responses")
    do.visit(page, app.url)
    page.wait_for_function("window.schemalabCatchUp")
    page.get_by_test_id("stApp").evaluate(set_state, "CONNECTING")
    endpoint.press("Space")
    expect(endpoint).not_to_be_checked()
    page.get_by_test_id("stApp").evaluate(set_state, "CONNECTED")
    expect(page.locator(".catching-up")).to_have_count(0)
    endpoint.press("Space")
    expect(endpoint).to_be_checked()


def test_the_outline_opens_where_it_has_room(app, page):
    do.visit(page, app.url)
    do.button(page, "Outline").press("Enter")
    expect(page.get_by_role("dialog").get_by_role("row").last).to_be_in_viewport(ratio=1)


def test_a_model_is_picked_and_probed_by_keys_alone(app, page):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            do.settle(page)

    def tab_to(target):
        for _ in range(30):
            if target.evaluate("element => element.contains(document.activeElement)"):
                return do.settle(page)
            page.keyboard.press("Tab")
            page.wait_for_timeout(100)
        raise AssertionError("Tab does not reach it")

    tables, search = page.get_by_test_id("data-grid-canvas"), page.get_by_placeholder("Model or family")
    do.visit(page, app.url, "/models")
    search.focus()
    tab_to(tables.first)
    for _ in range(2):  # Escape clears the selection, which has to come back each time
        press("Escape")
        search.focus()
        tab_to(tables.first)
    press("ArrowDown", "ArrowDown")
    expect(do.main_text(page).get_by_text("Probe shannon-3", exact=True)).to_be_visible()
    press("Shift+Space")
    expect(do.main_text(page)).to_contain_text("Probe shannon-3.1")
    search.fill("kimi")
    press("Enter")
    tab_to(tables.first)
    press("Shift+Space")
    expect(do.main_text(page)).to_contain_text("Probe Kimi-K3-3BIT-REAP")
    tab_to(page.get_by_role("combobox", name="Features"))
    page.keyboard.type("enum")
    press("ArrowDown", "Enter", "Escape")
    tab_to(page.locator(".st-key-start-probe"))
    press("Enter")
    expect(do.main_text(page)).to_contain_text("Click a cell to open its exchanges")
    tab_to(tables.nth(1))
    press("ArrowRight", "ArrowRight")
    expect(do.main_text(page)).to_contain_text("Inspect request 1")
