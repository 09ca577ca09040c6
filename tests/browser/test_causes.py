from playwright.sync_api import expect

from tests.browser import driver as do


def test_a_cause_replaces_the_general_advice_and_is_kept_in_history(app, page):
    do.visit(page, app.url)
    do.choose(page, "Inject a fault", "Whitespace loop")
    do.send(page)
    expect(do.verdict(page)).to_contain_text("reply.whitespace-loop")
    expect(do.verdict(page)).not_to_contain_text("Raise the token limit")
    do.go_to(page, "History")
    expect(do.runs(page).first).to_contain_text("whitespace-loop")
    do.open_run(page)
    expect(do.verdict(page)).to_contain_text("reply.whitespace-loop")
