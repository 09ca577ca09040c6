import json

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.servers import completion, serve

MODELS = {"data": [{"id": "thinker", "pricing": {"prompt": "0.000002", "completion": "0.00001"}}]}
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 200,
    "prompt_tokens_details": {"cached_tokens": 900},
    "completion_tokens_details": {"reasoning_tokens": 150},
}


def respond(handler):
    handler.reply(MODELS if handler.command == "GET" else completion("{}") | {"usage": USAGE})


def test_a_budget_is_spelt_for_each_endpoint_and_the_answer_is_priced(app, page):
    with serve(respond) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.unfold(page, "Settings")
        do.fill(page, "Temperature", "0.005")
        do.choose(page, "Reasoning", "A budget of tokens")
        do.fill(page, "Reasoning budget", "3000")
        expect(do.main_text(page)).to_contain_text("does not take a budget of 3000 tokens for reasoning")
        do.send(page)
        expect(do.main_text(page)).to_contain_text(
            "1,000 in (900 cached), 200 out (150 reasoning) · $0.0040 at the server's prices"
        )
        assert json.loads(server.requests[-1].body)["reasoning_effort"] == "low"
        expect(page.get_by_label("Temperature", exact=True)).to_have_value("0.005")
        do.go_to(page, "Compare")
        expect(do.main_text(page)).to_contain_text("guessing 500 tokens an answer")
        do.go_to(page, "Models")
        expect(do.main_text(page)).to_contain_text("if the model reasons and the limit is raised")
        do.visit(page, app.url)
        do.click(page, "messages")
        do.send(page)
        expect(do.main_text(page)).to_contain_text("thinker on messages ·")
        body = json.loads(server.requests[-1].body)
        assert (body["thinking"], body["max_tokens"]) == ({"type": "enabled", "budget_tokens": 3000}, 5048)
