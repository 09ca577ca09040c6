from msgspec.structs import replace
from playwright.sync_api import expect

from schemalab.history.review import Review
from schemalab.history.store import Store
from schemalab.session import examples
from tests.browser import driver as do
from tests.browser.app_server import run_app
from tests.servers import delta, sse
from tests.sessions import new_session, send


def test_editors_survive_a_reload_and_a_restart(page, tmp_path):
    with run_app(tmp_path) as app:
        do.visit(page, app.url)
        do.paste(page, '{"half": typed')
        do.fill(page, "User prompt", "Mine")
        do.visit(page, app.url)
        expect(do.editor(page)).to_contain_text('{"half": typed')
    with run_app(tmp_path) as app:
        do.visit(page, app.url)
        expect(do.editor(page)).to_contain_text('{"half": typed')
        expect(page.get_by_label("User prompt")).to_have_value("Mine")


def test_a_run_is_replayed_compared_reopened_and_deleted(app, page):
    do.visit(page, app.url)
    do.send(page)
    expect(do.verdict(page)).to_contain_text("✓ Valid")
    do.click(page, "Lost rules")
    do.send(page)
    expect(do.verdict(page)).to_contain_text("Invalid")
    do.click(page, "Ticket")

    do.go_to(page, "History")
    expect(do.main_text(page)).to_contain_text("2 runs")
    expect(page.locator(".runs :checked, .verdict")).to_have_count(0)
    do.open_run(page)
    do.unfold(page, "Inspect this exchange")
    expect(do.main_text(page)).to_contain_text("First invalid at event")
    expect(page.locator(".live")).to_contain_text("labels")
    page.get_by_role("slider").press("Home")
    expect(do.main_text(page)).to_contain_text("Event 1 of")
    expect(page.locator(".live")).not_to_contain_text("labels")

    for row in (1, 0):
        do.runs(page).nth(row).get_by_role("checkbox").check()
    expect(do.main_text(page)).to_contain_text("Older: Valid")
    for _ in range(2):
        do.click(page, "Clear ticks")
        expect(page.locator(".runs :checked, .runs :disabled")).to_have_count(0)
        expect(do.main_text(page)).not_to_contain_text("Older: Valid")
        for row in (1, 0):
            do.runs(page).nth(row).get_by_role("checkbox").check()
        expect(do.main_text(page)).to_contain_text("Older: Valid")
    do.fill(page, "Search", "lovelace")
    expect(do.main_text(page)).to_contain_text("1 run.")
    do.open_run(page)
    expect(do.runs(page)).to_have_count(1)
    do.click(page, "Reopen")
    expect(do.editor(page)).to_contain_text('"city"')
    expect(do.verdict(page)).to_contain_text("✓ Valid")

    do.go_to(page, "History")
    do.click(page, "Delete all")
    do.click(page, "Delete every run")
    expect(do.main_text(page)).to_contain_text("Nothing has been sent yet")


def test_a_pasted_stream_opens_in_the_inspector(app, page):
    do.visit(page, app.url, "/history")
    page.get_by_role("tab", name="Open a saved stream").click()
    body = sse(delta(content='{"a":'), delta("stop", content="1}")).decode()
    do.fill(page, "Paste a reply, streamed or not, in any format", body)
    expect(do.main_text(page)).to_contain_text("Event 2 of 2")
    expect(page.locator(".live .tree")).to_contain_text("a: 1")


def test_a_workspace_travels_as_a_file_and_as_a_link(app, page, tmp_path):
    do.visit(page, app.url)
    do.click(page, "Ticket")
    do.unfold(page, "Workspace")
    link = page.get_by_test_id("stSidebar").locator(".code pre").inner_text()
    with page.expect_download() as download:
        do.button(page, "Download").click()
    ticket = do.editor_text(page)
    for restore in (
        lambda: page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(download.value.path()),
        lambda: page.goto(link),
    ):
        do.click(page, "Tree")
        assert do.editor_text(page) != ticket
        restore()
        expect(do.main_text(page)).to_contain_text("Opened the workspace. Nothing was sent.")
        do.settle(page)
        assert do.editor_text(page) == ticket


def test_the_app_runs_without_a_store_that_it_cannot_open(page, tmp_path):
    (tmp_path / "history.sqlite3").write_text("Something else. " * 100)
    with run_app(tmp_path) as app:
        do.visit(page, app.url)
        do.send(page)
        expect(do.verdict(page)).to_contain_text("✓ Valid")
        expect(do.main_text(page)).to_contain_text("History cannot be opened")
    assert (tmp_path / "history.sqlite3").read_text() == "Something else. " * 100


def test_picking_a_row_of_the_models_table_uses_that_model(app, page):
    do.visit(page, app.url, "/models")
    do.fill(page, "Search", "kimi")
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 50})
    expect(do.main_text(page)).to_contain_text("Probe Kimi-K3-3BIT-REAP")
    with page.expect_download() as download:
        do.button(page, "Download CSV").click()
    assert "Kimi-K3-3BIT-REAP" in download.value.path().read_text()


def test_new_runs_are_listed_after_the_page_in_view_was_deleted(app, page):
    session = new_session(Store.open(app.home / "history.sqlite3"))
    run = send(session, examples.output("Person"))

    def add(copies):
        for number in range(copies):
            session.store.add(Review.of_exchange(replace(run.exchange, id=f"{copies}-{number}")), "output", None)

    add(50)
    do.visit(page, app.url, "/history")
    page.get_by_test_id("stPaginationNext").click()
    expect(do.runs(page)).to_have_count(1)
    do.click(page, "Delete all")
    do.click(page, "Delete every run")
    expect(do.main_text(page)).to_contain_text("Nothing has been sent yet")
    add(2)
    expect(do.runs(page)).to_have_count(2)
