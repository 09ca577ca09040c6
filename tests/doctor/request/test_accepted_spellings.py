"""Spellings that a provider's own sources allow, or that nothing shows it to refuse."""

import pytest

from benchmarks.real_traffic import explained, rejections
from tests.doctor.request.bodies import QUESTION, STRING, closed, output, request, tool

THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "A" * 80}
SIGNED = {"role": "assistant", "content": [THINKING, {"type": "text", "text": "Yes."}]}
GEMINI = "https://generativelanguage.googleapis.com/v1beta"
NATIVE = f"{GEMINI}/models/gemini-2.5-flash:generateContent"
ASKING = {"role": "user", "parts": [{"text": "Hi"}]}
CALLING = {"role": "model", "parts": [{"functionCall": {"name": "look_up", "args": {}}}]}
ANSWERING = {"role": "tool", "parts": [{"functionResponse": {"name": "look_up", "response": {}}}]}
VLLM = "http://localhost:8000/v1/chat/completions"  # only read, never called
ANTHROPIC = "https://api.anthropic.com/v1"
GROQ = "https://api.groq.com/openai/v1/chat/completions"
TAGGED = request("chat", QUESTION, model="gemini-2.5-flash", tools=[tool("chat", schema=closed(a={"const": "x"}))])
OPEN = output("chat", {"type": "object", "properties": {"a": STRING}})
IN_CAPITALS = {"responseMimeType": "application/json", "responseJsonSchema": {"type": "OBJECT"}}


@pytest.mark.parametrize(
    ("url", "body"),
    [
        (f"{GEMINI}/openai/chat/completions", TAGGED),
        (f"{ANTHROPIC}/chat/completions", request("chat", QUESTION, model="claude-sonnet-4-6", **OPEN)),
        (GROQ, request("chat", QUESTION, model="moonshotai/kimi-k2-instruct", **OPEN)),
        (NATIVE, {"contents": [ASKING], "generationConfig": IN_CAPITALS}),
        (NATIVE, {"contents": [ASKING, CALLING, ANSWERING]}),
        (NATIVE, {"contents": [ASKING], "tools": [{"mcpServers": [{"name": "maps"}]}]}),
        (VLLM, request("chat", QUESTION, response_format={"type": "structural_tag", "format": {}})),
        (VLLM, request("chat", QUESTION, tools=[{"function": {"name": "a"}}], tool_choice={"function": {"name": "a"}})),
    ],
)
def test_it_is_not_called_rejected(url, body):
    assert rejections({"url": url, "request": body}) == []


def test_the_error_confirms_what_was_known_only_from_another_endpoint():
    error = """Unknown name "const" at 'tools[0].function_declarations[0].parameters.properties[0].value'"""
    first = explained({"url": f"{GEMINI}/openai/chat/completions", "request": TAGGED}, error).findings[0]
    assert (first.rule, first.effect) == ("gemini.unknown-field", "rejected")


def test_signed_thinking_is_blamed_only_by_the_error():
    body = request("messages", QUESTION, SIGNED, QUESTION, model="claude-opus-5-5")
    sample = {"url": f"{ANTHROPIC}/messages", "request": body}
    assert explained(sample).findings == []
    first = explained(sample, "messages.1.content.0: The block is bound to a different conversation.").findings[0]
    assert (first.pointer, "system prompt" in first.message) == ("/messages/1/content/0", True)
