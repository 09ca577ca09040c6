import csv
import threading
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import (
    button,
    choose,
    click,
    connect,
    fill,
    go_to,
    main_text,
    open_run,
    send,
    settle,
    verdict,
    visit,
)
from tests.servers import completion, serve

ADA = '{"name": "Ada", "age": 36, "city": "London"}'
HOSTILE = "=cmd() <img src=x> ![x](x.png) $a$ **b**"


def add_model(page, words):
    page.get_by_role("combobox", name="Models").click()
    page.keyboard.type(words)
    page.get_by_role("option", name=" · ").first.click()
    page.keyboard.press("Escape")
    settle(page)


def download(page, name):
    click(page, "Download")
    with page.expect_download() as saved:
        button(page, name).click()
    page.keyboard.press("Escape")
    with Path(saved.value.path()).open(encoding="utf-8-sig", newline="") as text:
        return saved.value.suggested_filename, list(csv.DictReader(text))


def chart_rows(page):
    return page.locator('[class*="st-key-compare-row-"]')


def test_a_grid_from_its_count_to_its_exchanges(app, page):
    visit(page, app.url, "/compare")
    add_model(page, "inkling")
    expect(button(page, "Send 30 requests")).to_be_enabled()
    expect(main_text(page)).to_contain_text("Likely to be rejected")
    send(page)
    expect(chart_rows(page).get_by_text("Simulated")).to_have_count(6)
    expect(chart_rows(page).last).to_contain_text("5 rejected")

    name, rows = download(page, "Requests CSV")
    assert (name, len(rows), {row["simulated"] for row in rows}) == ("requests-simulated.csv", 30, {"True"})
    valid = sum(row["outcome"] == "valid" for row in rows[:5])
    expect(chart_rows(page).first).to_contain_text(f"{valid} of 5")

    click(page, "Answers")
    expect(page.locator(".cards > .box")).to_have_count(6)
    click(page, "Failures")
    expect(main_text(page)).to_contain_text("use json_object")
    go_to(page, "History")
    expect(main_text(page)).to_contain_text("30 runs")
    go_to(page, "Compare")
    click(page, "Pass rates")
    chart_rows(page).last.get_by_role("button", name="Inspect").click()
    expect(verdict(page)).to_contain_text("Rejected")
    click(page, "Request")
    expect(page.locator(".code pre")).to_contain_text("inkling")

    visit(page, app.url, "/compare")
    expect(button(page, "Send 30 requests")).to_be_enabled()


def test_stop_keeps_what_finished_on_two_connections_and_text_stays_text(app, page):
    answers, hanging = [ADA, HOSTILE], threading.Event()

    def respond(handler):
        if handler.command == "GET":
            handler.reply({"data": [{"id": HOSTILE}]})
        elif answers:
            handler.reply(completion(answers.pop()))
        else:
            hanging.set()
            handler.await_hang_up(60)

    with serve(respond) as server:
        visit(page, app.url, "/compare")
        connect(page, server.url)
        expect(main_text(page)).to_contain_text(HOSTILE)
        choose(page, "Connection", "Sandbox")
        add_model(page, "Kimi")
        choose(page, "Connection", "Custom URL")
        add_model(page, "cmd")
        for mode in ("JSON object", "JSON schema"):
            click(page, mode)
        fill(page, "Repeats", "3")
        fill(page, "Prompt 1", HOSTILE)
        send(page)
        expect(main_text(page)).to_contain_text("8 of 9 finished")
        assert hanging.wait(30)
        click(page, "Stop")
        expect(main_text(page)).to_contain_text("Stopped. 8 of 9 requests finished")
        assert server.hung_up.wait(30)
    for view in ("Answers", "Failures", "Exchanges", "Pass rates"):
        click(page, view)
        expect(main_text(page).locator("img, .katex")).to_have_count(0)
    _, rows = download(page, "Requests CSV")
    assert {row["answer"] for row in rows if row["simulated"] == "False"} == {ADA, f"'{HOSTILE}"}


def test_no_more_is_sent_than_the_button_said(app, page):
    visit(page, app.url, "/compare")
    fill(page, "Prompt 1", "Ada is 36.")
    click(page, "Add a case")
    page.get_by_label("Prompt 2", exact=True).fill("Bo is 7.")
    send(page)
    expect(main_text(page)).to_contain_text("Not sent: with your last edit that is 30 requests")
    fill(page, "Repeats", "100")
    expect(button(page, "Send 600 requests")).to_be_disabled()
    expect(main_text(page)).to_contain_text("past the limit of 500")


def test_history_and_reopen_keep_the_comparisons_verdict(app, page, tmp_path):
    with serve(lambda handler: handler.reply(completion('{"name": 1}'))) as server:
        visit(page, app.url, "/compare")
        connect(page, server.url)
        for mode in ("Prompt only", "JSON schema"):
            click(page, mode)
        fill(page, "Repeats", "1")
        send(page)
        expect(chart_rows(page)).to_contain_text("0 of 1")
    page.screenshot(path=tmp_path / "compare.png")
    go_to(page, "History")
    open_run(page)
    expect(verdict(page)).to_contain_text("Invalid")
    click(page, "Reopen")
    expect(main_text(page)).to_contain_text("JSON object fixes no shape")
    expect(verdict(page)).to_contain_text("Invalid")
    expect(main_text(page)).not_to_contain_text("changed since")
    page.screenshot(path=tmp_path / "reopened.png")


def test_a_models_whole_name_shows_on_a_phone(app, new_page):
    page = new_page(viewport={"width": 390, "height": 844})
    page.goto(f"{app.url}/compare")
    settle(page)
    add_model(page, "Laguna")
    names = page.locator(".st-key-compare-models [data-tag] > span[title]")
    expect(names).to_have_count(2)
    assert names.evaluate_all("all => all.map(name => name.scrollWidth - name.clientWidth)") == [0, 0]
    for name in names.all():
        expect(name).to_be_in_viewport(ratio=1)
