"""The rules for servers of the chat format find their cases, and say nothing of the sound requests next to them."""

import pytest

from tests.doctor.request import test_models_and_hosts as hosts
from tests.doctor.request.bodies import QUESTION
from tests.doctor.request.compatible_cases import COMPATIBLE_CASES, DEEPSEEK, KIMI_3, NATIVE, OLLAMA, stops, with_image
from tests.doctor.request.model_cases import ANSWER, SYSTEM, chat


@pytest.mark.slow
@pytest.mark.parametrize("case", COMPATIBLE_CASES, ids=lambda case: f"{case.target} {case.rule}")
def test_a_rule_holds_for_its_server_and_its_remedy_mends_it(case):
    hosts.test_a_rule_holds_for_its_model_and_its_remedy_mends_it(case)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("mistral", chat(SYSTEM, QUESTION, SYSTEM, temperature=0, top_p=1, reasoning_effort="high")),
        (DEEPSEEK, stops(16) | {"max_tokens": 393216, "n": 1, "top_p": 0.01}),
        ("groq", chat(stop="a long stop sequence", max_tokens=65536, reasoning_effort="low")),
        (KIMI_3, chat(presence_penalty=0, n=1, logprobs=False)),
        ("alibaba qwq-plus", chat(stream=True)),
        ("vllm", chat(QUESTION, QUESTION, SYSTEM, tool_choice="none", top_logprobs=0, stop=["end"])),
        ("llamacpp", chat(ANSWER)),
        (OLLAMA, with_image("data:image/jpeg;base64,/9j/")),
        (NATIVE, chat(QUESTION | {"images": ["iVBORw0KGgo="]}, keep_alive="5m")),
        ("ollama llama3.1:8b ollama", chat(think=False, keep_alive=-1)),
    ],
)
def test_a_sound_request_gets_no_finding(name, body):
    assert hosts.said(body, name) == []
