import json
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser.driver import button, click, connect, fill, main_text, send, settle, verdict, visit
from tests.servers import completion, serve

ADA = '{"name": "Ada Lovelace", "age": 36, "city": "London"}'
PNG = b"\x89PNG\r\n\x1a\n" + bytes(2000)
TABLE = 'Input;Expected age;Image\r\n"Bo is 7.\r\nSee the picture.";7;bo.png\r\n'.encode("utf-8-sig")


def cell(page, name):
    return page.get_by_label(name, exact=True).and_(page.locator("textarea"))


def test_from_a_kept_answer_and_a_table_to_a_suite_that_runs(app, page, tmp_path):
    def respond(handler):
        handler.reply({"data": [{"id": "m"}]} if handler.command == "GET" else completion(ADA))

    with serve(respond) as server:
        visit(page, app.url)
        connect(page, server.url)
        send(page)
        click(page, "Keep as a case")
        click(page, "Keep as a case")
        expect(main_text(page)).to_contain_text("already case 1")
        click(page, "Open in Compare")
        click(page, "Import or open")
        files = [{"name": name, "mimeType": "", "buffer": data} for name, data in (("a.csv", TABLE), ("bo.png", PNG))]
        page.locator("input[type=file]").set_input_files(files)
        expect(cell(page, "Prompt 2")).to_have_value("Bo is 7.\nSee the picture.")
        settle(page)

        cell(page, "Expected fields 2").fill("age: {$near: 7")
        page.reload()
        expect(cell(page, "Expected fields 2")).to_have_value("age: {$near: 7")
        expect(page.locator(".case-fault")).to_contain_text("cannot be read yet")
        fill(page, "Expected fields 2", "age: {$near: 7, $within: 1}")
        for mode in ("Prompt only", "JSON object"):
            click(page, mode)
        fill(page, "Repeats", "1")
        click(page, "Send 2 requests")
        expect(page.locator('[class*="st-key-compare-row-"]')).to_contain_text("2 of 2 · 34–100%")
        expect(page.locator('[class*="st-key-compare-row-"]')).to_contain_text("1 of 2 · 9–91%")
        click(page, "Mismatches")
        expect(page.locator(".mismatches td")).to_have_text(["age", '{"$near": 7, "$within": 1}', "36"])
        click(page, "Inspect")
        expect(verdict(page)).to_contain_text("Valid")

        click(page, "Save as a suite")
        with page.expect_download() as saved:
            button(page, "Download suite.yaml").click()
        saved.value.save_as(tmp_path / "suite.yaml")
        command = [sys.executable, "-m", "schemalab", "test", tmp_path / "suite.yaml", "--base-url", server.url]
        ran = subprocess.run([*command, "--json"], capture_output=True, timeout=120)
        sent = sorted(each.body for each in server.requests if each.command == "POST")
    assert (ran.returncode, sorted(json.loads(line)["passed"] for line in ran.stdout.splitlines())) == (
        1,
        [False, True],
    )
    assert sorted(map(sent.count, set(sent))) == [2, 3]  # the page's own requests, the picture included


def test_the_last_lesson_ends_in_a_case_that_catches_its_wrong_answer(app, page):
    visit(page, app.url, "/learn?lesson=valid-is-not-right")
    send(page)
    for name in ("Keep as a case", "Keep it, and ask every case its way", "Open in Compare", "Name the cases"):
        click(page, name)
    fill(page, "Name 1", "refund")
    fill(page, "Expected fields 1", "currency: GBP")
    expect(page.locator(".case-fault")).to_contain_text("no answer can be right")
    fill(page, "Repeats", "1")
    click(page, "Send 3 requests")
    click(page, "Mismatches")
    expect(main_text(page)).to_contain_text("1. refund")
    expect(page.locator(".mismatches").last).to_contain_text('currency"GBP"')


def test_the_answer_to_a_follow_up_is_expected_only_when_asked_for(app, page, tmp_path):
    visit(page, app.url)
    send(page)
    fill(page, "Follow up", "Bo is 7 and lives in Oslo.")
    click(page, "Send follow-up")
    expect(page.locator(".transcript .assistant").last).to_contain_text("Oslo")
    click(page, "Keep as a case")
    expect(main_text(page)).to_contain_text("so the case expects nothing yet")
    button(page, "Expect this answer").scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "withheld.png")
    click(page, "Expect this answer")
    click(page, "Open in Compare")
    expect(cell(page, "Prompt 1")).to_have_value("Bo is 7 and lives in Oslo.")
    assert "age: 7" in cell(page, "Expected fields 1").input_value()
