from playwright.sync_api import expect

from tests.browser import driver as do

KEY = "q7Zp0wLm3xT9"
SCRIPT = f"""from openai import OpenAI
client = OpenAI(api_key="{KEY}")
messages = [{{"role": "user", "content": question}}]
client.chat.completions.create(model="gpt-4o", messages=messages)
client.chat.completions.create(
    model="o3",
    messages=messages,
    max_tokens=100,
)
"""


def test_paste_a_script_see_its_line_and_mend_it_in_place(app, page):
    do.visit(page, app.url, "/doctor")
    do.click(page, "A failing request")
    do.paste(page, SCRIPT)
    expect(page.locator(".lines td.bad").last).to_contain_text("max_tokens=100")
    expect(page.get_by_text("the script has another on line 4")).to_be_visible()
    assert KEY not in do.editor_text(page)
    do.click(page, "Shrink")
    expect(page.get_by_text("This request has placeholders")).to_be_visible()
    do.click(page, "Fix")
    do.click(page, "Apply")
    expect(page.get_by_text("There is nothing to fix.")).to_be_visible()
    assert "max_completion_tokens=100" in do.editor_text(page)
    do.choose(page, "Call", "chat.completions.create on line 4")
    expect(page.get_by_text("the script has another on line 5")).to_be_visible()
    do.click(page, "Open and go on")
    expect(page.locator("textarea", has_text="${question}")).to_be_visible()
