"""The Doctor page's settings and views, and the rendered prompt."""

import json

from playwright.sync_api import expect

from tests.browser import driver as do

ADDRESS = {"type": "object", "properties": {"city": {"type": "string"}, "kind": {"const": "home"}}}
ORDER = {
    "$defs": {"Address": ADDRESS},
    "type": "object",
    "properties": {"qty": {"type": "integer", "multipleOf": 5}, "ship_to": {"$ref": "#/$defs/Address"}},
}


def test_measurements_count_once_and_can_be_cleared(app, page):
    do.visit(page, app.url, "/doctor")
    do.paste(page, json.dumps(ORDER, indent=2))
    group = page.locator(".finding", has_text="shannon.S7").first
    expect(group.get_by_text("Fix:")).to_have_count(2)
    expect(page.locator(".witness")).to_have_count(2)
    do.go_to(page, "Models")
    page.locator(".st-key-start-probe button").click()
    expect(do.main_text(page)).to_contain_text("disagreement")
    do.go_to(page, "Doctor")
    expect(group).to_contain_text("measured here")
    expect(page.locator(".finding > summary", has_text="When probed")).to_have_count(0)
    expect(page.locator(".witness")).to_have_count(2)
    do.click(page, "Portability")
    expect(do.main_text(page)).to_contain_text("with what was measured")
    page.get_by_role("button", name="measurements").click()
    do.click(page, "Clear them")
    expect(do.main_text(page)).not_to_contain_text("measured")


def test_strict_is_set_here_and_each_fix_names_its_fields(app, page):
    do.visit(page, app.url, "/doctor")
    do.choose(page, "Connection", "Custom URL")
    do.choose(page, "Provider rules", "OpenAI")
    do.paste(page, json.dumps(ORDER, indent=2))
    do.click(page, "Fix")
    expect(page.locator(".stack > div", has_text="Closed the object")).to_contain_text("In the root, Address")
    page.get_by_text("Strict", exact=True).click()
    expect(do.main_text(page)).not_to_contain_text("Closed the object")

    page.get_by_role("radio", name="Tools").click()
    expect(do.editor(page)).to_contain_text("name")
    page.get_by_text("Strict", exact=True).click()
    expect(page.locator(".finding .rejected").first).to_be_visible()
    assert '"strict": true' in do.editor_text(page)


def test_the_prompt_is_rendered_on_a_click_and_goes_stale(app, page, real_ollama_url):
    do.visit(page, app.url, "/doctor")
    page.get_by_role("radio", name="Tools").click()
    do.click(page, "Prompt")
    expect(do.main_text(page)).to_contain_text("The sandbox has no model")
    do.paste(page, json.dumps([{"name": "order", "parameters": ORDER}], indent=2))
    do.connect(page, real_ollama_url)
    do.choose(page, "Model", "smollm2-360m:latest")
    page.get_by_role("button", name="Render on").click()
    expect(page.locator(".code pre")).to_contain_text('"ship_to":{}')
    expect(do.main_text(page)).to_contain_text("order.qty lost multipleOf")
    do.paste(page, json.dumps([{"name": "other"}]))
    expect(do.main_text(page)).to_contain_text("The request has changed since this render")
    do.click(page, "Try it")
    expect(do.main_text(page)).to_contain_text("Next request")
    do.click(page, "Prompt")
    page.get_by_role("button", name="Render on").click()
    expect(page.locator(".code pre")).to_contain_text('"name":"other"')


def test_a_note_that_foresees_a_refusal_is_shown_as_a_possible_cause(app, page):
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "id": "msg_1", "content": "Yes?"}]
    do.visit(page, app.url, "/doctor")
    do.click(page, "A failing request")
    do.paste(page, json.dumps({"model": "gpt-5", "input": [*turns, turns[0]]}))
    expect(do.main_text(page)).to_contain_text("Possible cause")
    expect(page.get_by_text("Send the reasoning item back too")).to_be_visible()
