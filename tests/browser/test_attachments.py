import json
from pathlib import Path

from playwright.sync_api import expect

from tests.attached import files_in, image, pdf
from tests.browser import driver as do
from tests.servers import completion, serve


def test_files_are_attached_shown_copied_sent_whole_and_kept(app, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    files = {"scan.png": image(), "report.pdf": pdf()}
    with serve(lambda handler: handler.reply(completion("{}"))) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.click(page, "Attach")
        uploads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
        page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(uploads)
        expect(page.locator(".attachment")).to_have_count(2)
        do.click(page, "Attach")
        page.get_by_label("Or a URL").fill(f"{server.url}/cat.png")
        do.click(page, "Attach the URL")
        expect(page.locator(".attachment")).to_have_count(3)
        expect(do.main_text(page)).to_contain_text("[base64 of application/pdf, 3000 bytes")

        do.visit(page, app.url)
        expect(page.locator(".attachment img")).to_have_count(1)
        do.click(page, "Remove cat.png")
        expect(page.locator(".attachment")).to_have_count(2)
        do.button(page, "Copy").click()
        expect(do.button(page, "Copied")).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
        do.send(page)
        expect(do.verdict(page)).to_be_visible()
        do.unfold(page, "Inspect this exchange")
        do.click(page, "Request")
        with page.expect_download() as download:
            do.click(page, "Download the request")
        do.go_to(page, "History")
        do.open_run(page)
        expect(page.locator(".attachment")).to_have_count(2)

    (sent,) = (request for request in server.requests if request.command == "POST")
    assert files_in(sent.body) == list(files.values())
    assert json.loads(copied) == json.loads(sent.body)
    assert Path(download.value.path()).read_bytes() == sent.body
    assert not any("cat.png" in request.path for request in server.requests)
