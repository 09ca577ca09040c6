"""What shrinking, the probe and the export say when they cannot do what was asked."""

import json

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.servers import serve


def broken(request):
    if request.command == "GET":
        request.reply({"data": [{"id": "m"}], "modelSummaries": [{"modelId": "m"}]})
    else:
        request.reply({"error": {"message": "CUDA out of memory"}}, 500)


def test_a_broken_server_is_named_as_the_cause(app, page, tmp_path):
    with serve(broken) as server:
        do.visit(page, app.url, "/models")
        do.connect(page, server.url)
        page.locator(".st-key-start-probe button").click()
        reason = page.get_by_text("Nothing could be measured. HTTP 500: CUDA out of memory")
        expect(reason).to_be_attached(timeout=60_000)
        expect(do.main_text(page)).not_to_contain_text("0 disagreements")
        reason.scroll_into_view_if_needed()
        page.screenshot(path=tmp_path / "probe.png")

        do.go_to(page, "Doctor")
        do.click(page, "A failing request")
        do.paste(page, json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}]}))
        do.fill(page, "The provider's error (optional)", "Error code: 400 - Flux mismatch")
        do.click(page, "Shrink")
        do.send(page)
        expect(do.main_text(page)).to_contain_text("another error than the pasted one: HTTP 500: CUDA out of memory")
        page.screenshot(path=tmp_path / "shrink.png")


def test_an_export_that_a_format_lacks_names_the_others(app, page, tmp_path):
    with serve(broken) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        page.get_by_test_id("stSidebar").get_by_text("converse", exact=True).click()
        do.settle(page)
        do.click(page, "Export")
        expect(page.locator(".code pre").last).to_contain_text("/model/m/converse")
        do.choose(page, "Format", "TypeScript")
        message = page.get_by_text("There is no TypeScript export for converse")
        message.scroll_into_view_if_needed()
        expect(message).to_contain_text("curl, Python (httpx), Notebook")
        page.screenshot(path=tmp_path / "export.png")
