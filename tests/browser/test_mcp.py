"""Loops through real MCP servers."""

import json
import signal

import psutil
from playwright.sync_api import expect

from tests.browser.app_server import run_app
from tests.browser.driver import button, click, editor_text, fill, main_text, send, settle, unfold, visit
from tests.mcp_servers.support import TIME, TOKEN, is_running
from tests.mcp_servers.weather import serve_weather


def test_a_loop_over_stdio_with_an_edited_result_and_no_child_is_left(page, tmp_path):
    (config := tmp_path / "mcp.json").write_text(
        json.dumps({"mcpServers": {"time": {"command": TIME[0], "args": TIME[1:]}}})
    )
    with run_app(tmp_path / "home", "--mcp-config", str(config)) as app:
        visit(page, app.url, "/tools")
        assert psutil.Process(app.process.pid).children() == []
        unfold(page, "MCP servers")
        click(page, "Connect")
        page.get_by_text("convert_time", exact=True).click()
        expect(page.get_by_text("Allow", exact=True)).to_have_count(1)
        settle(page)
        assert [tool["name"] for tool in json.loads(editor_text(page))] == ["get_current_time"]
        fill(page, "User prompt", 'What is the current time in the timezone "Asia/Tokyo"?')
        send(page)
        button(page, "Run on server").click()
        expect(main_text(page)).to_contain_text("Ran on time.")
        expect(page.get_by_label("Result of get_current_time")).not_to_have_value("")
        result = page.get_by_label("Result of get_current_time").input_value()
        assert json.loads(result)["datetime"].endswith("+09:00")
        fill(page, "Result of get_current_time", result.replace("Asia/Tokyo", "Moon/Tycho"))
        send(page)
        expect(button(page, "Send round 3")).to_be_visible()
        expect(page.locator(".box", has_text="Moon/Tycho").last).to_be_visible()

        children = [child.pid for child in psutil.Process(app.process.pid).children(recursive=True)]
        app.process.send_signal(signal.SIGTERM)
        app.process.wait(30)
        assert (bool(children), list(filter(is_running, children))) == (True, [])


def test_run_to_the_end_over_http_once_the_tool_is_allowed(page, app):
    with serve_weather(token=TOKEN) as url:
        visit(page, app.url, "/tools")
        unfold(page, "MCP servers")
        fill(page, "Address of a server", url)
        fill(page, "Its headers", f"Authorization: Bearer {TOKEN}")
        click(page, "Connect to the address")
        expect(main_text(page)).to_contain_text("2 tools")
        fill(page, "User prompt", "What is the weather forecast for Oslo?")
        click(page, "Run to the end")
        expect(main_text(page)).to_contain_text("Paused: get_forecast is not allowed")
        page.get_by_text("Allow", exact=True).first.click()
        settle(page)
        click(page, "Run to the end")
        expect(main_text(page)).to_contain_text("Ran to the end.")
        expect(main_text(page)).to_contain_text('"celsius":21')
        click(page, "Disconnect")
