"""Spellings that a provider's own sources allow, or that nothing shows it to refuse."""

import pytest

from benchmarks.real_traffic import rejections
from tests.doctor.request.bodies import QUESTION, request

GEMINI = "https://generativelanguage.googleapis.com/v1beta"
NATIVE = f"{GEMINI}/models/gemini-2.5-flash:generateContent"
ASKING = {"role": "user", "parts": [{"text": "Hi"}]}
CALLING = {"role": "model", "parts": [{"functionCall": {"name": "look_up", "args": {}}}]}
ANSWERING = {"role": "tool", "parts": [{"functionResponse": {"name": "look_up", "response": {}}}]}
VLLM = "http://localhost:8000/v1/chat/completions"  # only read, never called


@pytest.mark.parametrize(
    ("url", "body"),
    [
        (NATIVE, {"contents": [ASKING, CALLING, ANSWERING]}),
        (NATIVE, {"contents": [ASKING], "tools": [{"mcpServers": [{"name": "maps"}]}]}),
        (VLLM, request("chat", QUESTION, response_format={"type": "structural_tag", "format": {}})),
        (VLLM, request("chat", QUESTION, tools=[{"function": {"name": "a"}}], tool_choice={"function": {"name": "a"}})),
    ],
)
def test_it_is_not_called_rejected(url, body):
    assert rejections({"url": url, "request": body}) == []
