import json
import os
import subprocess
import sys

import httpx
from playwright.sync_api import expect

from tests.browser import driver as do
from tests.servers import completion, serve
from tests.watch.watching import command_line

REFUSAL = (
    "Invalid schema for response_format 'person': In context=(), 'additionalProperties' is required to be supplied "
    "and to be false."
)
SCRIPT = """
import openai

def ask(**extra):
    schema = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"], **extra}
    openai.OpenAI().chat.completions.create(
        model="gpt-4o",
        messages=[{"role": "user", "content": "Who wrote the first program?"}],
        response_format={"type": "json_schema", "json_schema": {"name": "person", "strict": True, "schema": schema}},
    )

ask(additionalProperties=False)
ask()
"""


def like_openai(handler):
    if not handler.body:
        handler.reply({"data": [{"id": "gpt-4o"}]})
    elif "additionalProperties" in json.loads(handler.body)["response_format"]["json_schema"]["schema"]:
        handler.reply(completion('{"name": "Ada"}'))
    else:
        handler.reply({"error": {"message": REFUSAL, "param": "response_format"}}, 400)


def test_a_scripts_refusal_is_watched_explained_repaired_and_sent(app, page, tmp_path):
    with serve(like_openai) as server:
        do.visit(page, app.url, "/history")
        do.unfold(page, "Watch a running application")
        do.fill(page, "The server's base URL", server.url)
        do.choose(page, "Provider rules", "OpenAI")
        page.screenshot(path=tmp_path / "starter.png")
        do.button(page, "Start watching").dblclick()
        address = page.locator(".st-key-watch-address pre").inner_text()
        try:
            variables = {**os.environ, "OPENAI_BASE_URL": address, "OPENAI_API_KEY": "sk-proj-Zq8vN3xK1pLm7RtY4wBc9"}
            script = subprocess.run([sys.executable, "-c", SCRIPT], env=variables, capture_output=True, text=True)
            assert "BadRequestError" in script.stderr
            expect(do.runs(page)).to_have_count(2)
            do.open_run(page)
            expect(do.main_text(page)).to_contain_text("Likeliest cause")
            expect(do.main_text(page)).to_contain_text("schema/additionalProperties was removed")
            page.screenshot(path=tmp_path / "refusal.png")

            do.click(page, "Open in the Doctor")
            do.click(page, "Fix")
            do.click(page, "Apply")
            do.click(page, "Open and go on")
            do.send(page)
            expect(do.verdict(page)).to_contain_text("✓ Valid")
            assert [each.headers["authorization"] for each in server.requests if each.body][2:] == [None]
        finally:
            do.visit(page, app.url, "/history")
            do.click(page, "Stop watching")
        expect(do.main_text(page)).to_contain_text("Watch a running application")


def test_a_terminals_exchanges_arrive_unasked_and_move_no_choice(app, page, tmp_path):
    def ask(*texts):
        turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        httpx.post(f"{url}/chat/completions", json={"model": "m", "messages": turns}, trust_env=False)

    def tick(row):
        do.runs(page).nth(row).get_by_role("checkbox").check()

    with serve(lambda handler: handler.reply(completion("Yes"))) as server:
        with command_line(server.url, home=app.home) as (_, url):
            do.visit(page, app.url, "/history")
            ask("Same")
            expect(do.runs(page)).to_have_count(1)
            tick(0)
            ask("First")
            ask("Same")
            ask("First", "Yes", "Second")
            expect(do.runs(page).locator(".prompt")).to_have_text(["Second", "First", "Same", "Same"])
            expect(do.runs(page).locator(".round")).to_have_text(["2", "1", "1", "1"])
            tick(2)
            expect(do.main_text(page)).to_contain_text("The requests are identical.")
            expect(do.runs(page).first.get_by_role("checkbox")).to_be_disabled()
            page.screenshot(path=tmp_path / "identical.png")

            do.open_run(page, 1)
            for number in range(55):
                ask(f"Later {number}")
            expect(do.main_text(page)).to_contain_text("59 runs.")
            expect(page.locator(".runs [aria-current] .prompt")).to_have_text("First")
            expect(page.locator(".runs [aria-current] .prompt")).to_be_in_viewport()
            page.screenshot(path=tmp_path / "pushed.png")
        do.click(page, "Open in Structured output")
        expect(page.get_by_label("User prompt")).to_have_value("First")
        expect(page.get_by_label("Base URL", exact=True)).to_have_value(server.url)
