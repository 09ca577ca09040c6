"""A result belongs to its input: what is left from another input is labelled or cleared."""

import json

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.browser.app_server import run_app
from tests.servers import completion, serve

OPEN_SCHEMA = {"type": "object", "properties": {"a": {"type": "string", "maxLength": 3}}}


def curl(url, **fields):
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], **fields}
    return f"curl {url} -d '{json.dumps(body)}'"


def as_format(schema):
    return {"type": "json_schema", "json_schema": {"name": "a", "strict": True, "schema": schema}}


def server_of(model):
    return serve(lambda each: each.reply({"data": [{"id": model}]} if each.command == "GET" else completion("{}")))


def shows(page, name, text):
    expect(page.get_by_role("combobox", name=name).first).to_have_value(text)


def test_the_doctor_detects_the_paste_after_an_apply_anew(app, page):
    do.visit(page, app.url, "/doctor")
    do.click(page, "A failing request")
    do.paste(page, curl("https://api.openai.com/v1/chat/completions", response_format=as_format(OPEN_SCHEMA)))
    do.click(page, "Fix")
    do.click(page, "Apply")
    expect(do.main_text(page)).to_contain_text("There is nothing to fix")
    do.visit(page, app.url, "/doctor")
    do.paste(page, curl("https://api.anthropic.com/v1/messages", max_tokens=50, system="Be brief."))
    shows(page, "Provider rules", "Anthropic")
    shows(page, "Format", "messages")
    do.click(page, "Fix")
    expect(do.main_text(page)).to_contain_text("There is nothing to fix")
    do.choose(page, "Provider rules", "vLLM")
    do.click(page, "Detect again")
    shows(page, "Provider rules", "Anthropic")


def test_a_new_base_url_takes_that_servers_model_and_the_old_answer_says_whose_it_is(app, page, tmp_path):
    with server_of("first-model") as first, server_of("second-model") as second:
        do.visit(page, app.url)
        do.connect(page, first.url)
        shows(page, "Model", "first-model")
        do.send(page)
        expect(do.verdict(page)).to_contain_text("Invalid")
        do.fill(page, "Base URL", second.url)
        shows(page, "Model", "second-model")
        expect(do.main_text(page)).to_contain_text("changed since this answer, which came from first-model on")
        page.screenshot(path=tmp_path / "answer.png")
        do.send(page)
        expect(do.main_text(page)).not_to_contain_text("changed since")
        expect(do.verdict(page)).to_contain_text("Invalid")
    assert json.loads(second.requests[-1].body)["model"] == "second-model"


def test_an_unsent_result_is_labelled_and_stays_on_its_branch(app, page, tmp_path):
    def view_round_1():
        page.get_by_role("radiogroup", name="Round").get_by_text("1", exact=True).click()
        do.settle(page)

    result = page.get_by_label("Result of get_weather")
    do.visit(page, app.url, "/tools")
    do.click(page, "Run to the end")
    expect(do.main_text(page)).to_contain_text("Ran to the end")
    view_round_1()
    sent = result.input_value()
    do.fill(page, "Result of get_weather", "hail")
    do.send(page)
    shows(page, "Branch", "Branch 2 (2 rounds)")
    view_round_1()
    do.fill(page, "Result of get_weather", "never sent")
    expect(do.main_text(page)).to_contain_text("Edited, and not sent yet. On this branch the model got: hail")
    page.screenshot(path=tmp_path / "unsent.png")
    do.choose(page, "Branch", "Branch 1")
    view_round_1()
    expect(result).to_have_value(sent)
    expect(do.main_text(page)).not_to_contain_text("not sent yet")
    do.choose(page, "Branch", "Branch 2")
    view_round_1()
    expect(result).to_have_value("never sent")


def test_a_probe_under_a_fault_goes_with_the_fault(app, page, tmp_path):
    do.visit(page, app.url, "/models")
    do.choose(page, "Inject a fault", "Schema violation")
    do.choose(page, "Features", "JSON schema")
    page.keyboard.press("Escape")
    page.locator(".st-key-start-probe button").click()
    expect(do.main_text(page)).to_contain_text("its results are not kept as evidence")
    expect(do.main_text(page)).to_contain_text("Click a cell")
    do.choose(page, "Inject a fault", "None")
    label = page.get_by_text("The injected fault has changed since the last probe")
    expect(label).to_be_attached()
    expect(do.main_text(page)).not_to_contain_text("Click a cell")
    label.scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "probe.png")
    do.visit(page, app.url, "/models")
    expect(do.main_text(page)).not_to_contain_text("Click a cell")


def test_a_shrunk_request_says_which_server_refused_it(app, page, tmp_path):
    def picky(request):
        if b"maxLength" in request.body:
            request.reply({"error": {"message": "Flux mismatch"}}, 400)
        else:
            request.reply(completion("{}"))

    with serve(picky) as server:
        do.visit(page, app.url, "/doctor")
        do.click(page, "A failing request")
        do.paste(page, curl(f"{server.url}/chat/completions", response_format=as_format(OPEN_SCHEMA)))
        do.click(page, "Shrink")
        do.click(page, "Use the command's server")
        do.send(page)
        expect(do.main_text(page)).to_contain_text("HTTP 400: Flux mismatch")
        expect(do.main_text(page)).not_to_contain_text("changed since")
        do.choose(page, "Connection", "Sandbox")
    expect(do.main_text(page)).to_contain_text("The server has changed since the shrinking below, which came from m on")
    page.screenshot(path=tmp_path / "shrink.png")


def test_a_comparison_outlives_a_restart_and_is_labelled_under_another_schema(page, tmp_path):
    rows = page.locator('[class*="st-key-compare-row-"]')
    with run_app(tmp_path / "home") as app:
        do.visit(page, app.url, "/compare")
        do.send(page)
        expect(rows).to_have_count(3)
        shown = rows.all_text_contents()
    with run_app(tmp_path / "home") as app:
        do.visit(page, app.url, "/compare")
        expect(rows).to_have_text(shown)
        expect(do.main_text(page)).not_to_contain_text("changed since")
        do.go_to(page, "Structured output")
        do.paste(page, json.dumps(OPEN_SCHEMA))
        do.go_to(page, "Compare")
        expect(do.main_text(page)).to_contain_text("The schema has changed since this comparison.")
        do.choose(page, "Connection", "Custom URL")
        expect(do.main_text(page)).to_contain_text("which came from shannon-3 on Sandbox")
        page.screenshot(path=tmp_path / "compare.png")
