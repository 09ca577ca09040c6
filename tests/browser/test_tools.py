from playwright.sync_api import expect

from tests.browser import driver as do

SCHEMA = '{"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}'


def test_a_tool_loop_with_an_edited_result_a_switch_and_a_branch(app, page):
    do.visit(page, app.url, "/tools")
    do.send(page)
    expect(do.main_text(page)).to_contain_text("Arguments valid")
    do.settle(page)
    page.get_by_label("Result of get_weather").fill('{"sky": "sleet"}')
    do.send(page)
    expect(do.verdict(page)).to_contain_text("Text answer")
    expect(page.locator(".box .words").last).to_contain_text("sleet")

    do.click(page, "1")
    expect(page.get_by_label("Result of get_weather")).to_have_value('{"sky": "sleet"}')
    do.click(page, "messages")
    expect(do.main_text(page)).to_contain_text("Left behind: reasoning")
    do.fill(page, "Result of get_weather", '{"sky": "hail"}')
    do.send(page)
    expect(page.locator(".box .words").last).to_contain_text("hail")
    do.choose(page, "Branch", "Branch 1")
    expect(page.locator(".box .words").last).to_contain_text("sleet")


def test_running_to_the_end_and_exporting_the_loop(app, page):
    do.visit(page, app.url, "/tools")
    do.click(page, "A chain")
    do.button(page, "Run to the end").click()
    expect(do.main_text(page)).to_contain_text("Ran to the end.")
    do.unfold(page, "Next request")
    do.click(page, "Export")
    expect(page.get_by_text("Whole tool loop")).to_have_count(0)  # curl sends one request
    do.choose(page, "Format", "TypeScript")
    expect(page.get_by_label("Whole tool loop")).to_be_checked()
    expect(page.locator(".code pre")).to_contain_text("find_customer")
    do.click(page, "All formats")
    for spelling in ("tool_call_id", "function_call_output", "tool_use_id"):
        expect(page.get_by_role("dialog")).to_contain_text(spelling)


def test_tools_from_python_functions(app, page):
    do.visit(page, app.url, "/tools")
    do.click(page, "Import")
    page.get_by_label("An MCP tools/list result").fill('def halve(number: int):\n    """Halve it."""')
    do.click(page, "Make tools")
    expect(do.editor(page)).to_contain_text("halve")


def test_a_follow_up_after_a_schema_that_travelled_as_a_tool(app, page, tmp_path):
    do.visit(page, app.url, "/tools")
    do.choose(page, "Model", "Kimi-K3-3BIT-REAP")
    page.get_by_test_id("stSidebar").get_by_text("messages", exact=True).click()
    do.paste(page, " ")
    do.unfold(page, "Output format with the tools")
    do.click(page, "JSON schema")
    schema = page.frame_locator('iframe[title*="streamlit_ace"]').last.locator(".ace_editor")
    schema.evaluate("(element, text) => element.env.editor.onPaste(text)", SCHEMA)
    expect(do.main_text(page)).not_to_contain_text("The schema cannot be read")
    do.send(page)
    expect(do.main_text(page)).to_contain_text("This call is the answer")
    do.fill(page, "Add a message", "And in Rome?")
    page.screenshot(path=tmp_path / "follow-up.png")
    do.send(page)
    expect(do.main_text(page)).to_contain_text("And in Rome?")
    expect(do.verdict(page)).to_contain_text("✓ Valid")
