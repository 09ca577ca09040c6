import json

import pytest

from tests.doctor.replies.judging import CITY, TOOLS, asking, causes_of, verdict_of, wanting
from tests.servers import completion

ARGUMENTS = '{"city": "Oslo"}'
CALL = f'{{"name": "get_weather", "arguments": {ARGUMENTS}}}'
HERMES = f"<tool_call>\n{CALL}\n</tool_call>"
INVOKE = '<invoke name="get_weather">\n<parameter name="city">Oslo</parameter>\n</invoke>'
QWEN = "<function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>"
WRITTEN = [
    ("hermes", HERMES),
    ("hermes", f"Let me look.\n\n```xml\n{HERMES}\n```"),
    ("hermes", '<tool_call>{"arguments": {"city": "Oslo"}, "name": "get_weather"}'),
    ("hermes", HERMES.replace("get_weather", "a_tool_that_it_made_up")),
    ("qwen3_coder", f"<tool_call>\n{QWEN}\n</tool_call>"),
    ("qwen3_coder", f"I will check.\n{QWEN}\n</tool_call>"),
    ("seed_oss", f"<seed:tool_call>\n{QWEN}"),
    ("llama3_json", '<|python_tag|>{"name": "get_weather", "parameters": {"city": "Oslo"}}'),
    ("llama3_json", f"<function=get_weather>{ARGUMENTS}</function>"),
    ("llama3_json", CALL),
    ("llama3_json", f"Here is the function call in JSON format:\n```json\n{CALL}\n```"),
    ("llama3_json", f"<tools>\n{CALL}\n</tools>"),
    ("llama3_json", json.dumps({"tool_calls": [{"function": {"name": "get_weather", "arguments": ARGUMENTS}}]})),
    ("llama3_json", "{'tool': 'get_weather', 'args': {'city': 'Oslo'}}"),
    ("llama3_json", '{"tool_uses":[{"recipient_name":"functions.get_weather","parameters":{"city":"Oslo"}}]}'),
    ("mistral", f"[TOOL_CALLS] [{CALL}]"),
    ("mistral", f"[TOOL_CALLS]get_weather[ARGS]{ARGUMENTS}"),
    ("deepseek_v3", f"<｜tool▁call▁begin｜>function<｜tool▁sep｜>get_weather\n```json\n{ARGUMENTS}\n```"),
    ("deepseek_v31", f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>get_weather<｜tool▁sep｜>{ARGUMENTS}"),
    ("deepseek_v4", '<｜｜DSML｜｜ invoke name="get_weather">'),
    ("kimi_k2", f"<|tool_call_begin|>functions.get_weather:0<|tool_call_argument_begin|>{ARGUMENTS}"),
    ("kimi_k2", f"Checking. functions.get_weather:0 {ARGUMENTS}"),
    ("glm47", "<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>"),
    ("openai", f"<|channel|>commentary to=functions.get_weather <|constrain|>json<|message|>{ARGUMENTS}"),
    ("openai", f"analysisWe need the weather.assistantcommentary to=functions.get_weather json{ARGUMENTS}"),
    ("gemma4", '<|tool_call>call:get_weather{city:<|"|>Oslo<|"|>}<tool_call|>'),
    ("gemma4", "thought\ncall:get_weather{city:Oslo}"),
    ("functiongemma", "<start_function_call>call:get_weather{city:<escape>Oslo<escape>}"),
    ("phi4_mini_json", f"functools[{CALL}]"),
    ("granite", f"<|tool_call|>[{CALL}]"),
    ("minimax_m2", f"<minimax:tool_call>\n{INVOKE}"),
    ("lfm2", '<|tool_call_start|>[get_weather(city="Oslo")]<|tool_call_end|>'),
    ("pythonic", '[get_weather(city="Oslo"), get_weather(city="Rome")]'),
    ("pythonic", 'One moment.\nget_weather(city="Oslo")'),
    ("", f"<function_calls>\n{INVOKE}\n</function_calls>"),
    ("", '```tool_code\nprint(default_api.get_weather(city="Oslo"))\n```'),
    ("kimi_k3", '<|open|>toolscall tool="get_weather" index="1"<|sep|>'),
    ("", "<get_weather>\n<city>Oslo</city>\n</get_weather>"),
    ("", f"Action: get_weather\nAction Input: {ARGUMENTS}"),
    ("", f"[Calling tool: get_weather({ARGUMENTS})]"),
    ("", f"get_weather{ARGUMENTS}"),
    ("", ARGUMENTS),
]
TALK = [
    "Qwen wraps its calls in <tool_call> tags, and Mistral begins with [TOOL_CALLS].",
    f"Qwen writes `<tool_call>{CALL}</tool_call>` and the server reads it.",
    f"A call looks like this:\n\n```\n{HERMES}\n```\n\nThe server turns it into an object.",
    f"For example: {HERMES}",
    f"```json\n{CALL}\n```\nThis is what the parser expects.",
    'Here is the script:\n```python\nimport weather\n\nget_weather(city="Oslo")\n```',
    'I used get_weather(city="Oslo") and it is raining.',
    "I can use get_weather (for a city) or plan_trip. Which would you like?",
    '{"name": "Ada", "arguments": ["one", "two"]}',
    f"My tools:\n```json\n{json.dumps(TOOLS)}\n```",
    "<b>Oslo</b> is wet. <city>Oslo</city>",
]


@pytest.mark.parametrize(("parser", "text"), WRITTEN)
def test_a_call_left_as_text_is_not_valid_and_its_parser_is_named(parser, text):
    verdict = verdict_of(asking(tools=TOOLS), completion(text))
    assert (verdict.kind, verdict.valid) == ("call_as_text", False)
    assert [cause.rule for cause in verdict.causes] == ["reply.call-as-text"]
    assert f"--tool-call-parser {parser}".strip() + "`" in verdict.advice


@pytest.mark.parametrize("text", TALK)
def test_talk_about_calls_is_a_sound_answer(text):
    verdict = verdict_of(asking(tools=TOOLS), completion(text))
    assert (verdict.kind, verdict.causes) == ("text", ())


def test_markup_that_was_asked_for_is_no_call():
    question = asking("What does a Hermes tool call consist of?", tools=TOOLS)
    assert causes_of(question, completion(f"It has two parts.\n{HERMES}")) == []
    assert causes_of(asking(), completion(HERMES)) == []
    step = {"type": "object", "properties": {"name": {"type": "string"}, "arguments": CITY}}
    assert causes_of(wanting(step, tools=TOOLS), completion(CALL)) == []


def test_a_call_does_not_pass_for_a_json_answer():
    request = asking(tools=TOOLS, response_format={"type": "json_object"})
    assert verdict_of(request, completion(CALL)).kind == "call_as_text"


def test_beside_a_real_call_only_a_different_one_was_lost():
    made = [{"id": "a", "function": {"name": "get_weather", "arguments": ARGUMENTS}}]
    assert causes_of(asking(tools=TOOLS), completion(HERMES, tool_calls=made)) == []
    verdict = verdict_of(asking(tools=TOOLS), completion(HERMES.replace("Oslo", "Rome"), tool_calls=made))
    assert (verdict.kind, len(verdict.calls)) == ("call_as_text", 1)


@pytest.mark.parametrize(("provider", "words"), [("vllm", "Start vLLM"), ("llamacpp", "--jinja"), ("ollama", "PARSER")])
def test_a_known_server_gets_only_its_own_advice(provider, words):
    advice = verdict_of(asking(tools=TOOLS), completion(HERMES), provider=provider).advice
    assert words in advice
    assert "vLLM:" not in advice


def test_where_calls_are_barred_no_parser_is_blamed():
    assert "let the model choose" in verdict_of(asking(tools=TOOLS, tool_choice="none"), completion(HERMES)).advice
