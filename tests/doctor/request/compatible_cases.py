"""Requests that a server of the chat format refuses, other than those of the large makers and clouds."""

from tests.doctor.request.bodies import QUESTION, STRING, calls, closed, output, request, results, tool
from tests.doctor.request.model_cases import (
    ANSWER,
    DEVELOPER,
    FILE,
    IMAGE,
    NOTE,
    PART,
    SILENCE,
    SYSTEM,
    TOOLS,
    Case,
    R,
    chat,
    saying,
)

JSON_MODE, ASKS_FOR_JSON = {"response_format": {"type": "json_object"}}, QUESTION | {"content": "In JSON."}
NAMED = {"tool_choice": {"type": "function", "function": {"name": "look_up"}}} | TOOLS
SEARCH, THOUGHT = {"tools": [{"type": "web_search"}]}, {"type": "thinking", "thinking": "Hm."}
CALL, ROOT, URL = "/messages/1/tool_calls/0", "/tools/0/function/parameters", f"{PART}/image_url/url"
DEEPSEEK, OLLAMA, NATIVE = "deepseek deepseek-v4-pro chat", "ollama - chat", "ollama - ollama"
PICTURE = IMAGE | {"image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}
KIMI_3, QWEN_3_5 = "moonshot kimi-k3", "Qwen/Qwen3.5-9B"


def refused(target, rule, effect, pointer, body):
    """The rule is the target's own unless its id says otherwise. An unknown server gets no such finding."""
    rule = rule if "." in rule else f"{target.split()[0]}.{rule}"
    return Case(target, body, rule, effect, pointer, "" if rule.startswith("request.") else "generic")


def setting(target, rule, effect, **fields):
    """The first of the fields is the one at fault."""
    return refused(target, rule, effect, f"/{next(iter(fields))}", chat(**fields))


def with_call(**fields):
    (turn,) = calls("chat", "abcDEF123")
    turn["tool_calls"][0] |= fields
    return chat(QUESTION, turn, *results("chat", "abcDEF123"))


def with_tool(name="look_up", schema=None):
    return chat(tools=[tool("chat", name, schema)])


def with_image(url):
    return chat(saying(IMAGE | {"image_url": {"url": url}}))


def with_strictness(*flags):
    tools = [tool("chat", f"t{number}") for number in range(len(flags))]
    for each, flag in zip(tools, flags, strict=True):
        each["function"]["strict"] = flag
    return chat(tools=tools)


def stops(count):
    return chat(stop=[f"end{number}" for number in range(count)])


# fmt: off
COMPATIBLE_CASES = [
    refused("mistral", "call-name", NOTE, f"{CALL}/function/name",
            with_call(function={"name": "a b", "arguments": "{}"})),
    refused("mistral", "tool-name", NOTE, "/tools/0/function/name", with_tool("files.read")),
    refused("mistral", "request.late-system-turn", NOTE, "/messages/2", chat(QUESTION, ANSWER, SYSTEM, QUESTION)),
    setting("mistral", "request.out-of-range", R, temperature=1.6),
    setting("mistral", "greedy-top-p", NOTE, top_p=0.9, temperature=0),
    refused("mistral", "json-with-tools", NOTE, "/response_format", chat(ASKS_FOR_JSON, **JSON_MODE, **TOOLS)),
    setting("mistral", "prompt-mode", NOTE, prompt_mode="reasoning"),
    setting("mistral ministral-8b-latest", "no-effort", R, reasoning_effort="none"),
    setting("mistral mistral-small-latest", "effort", R, reasoning_effort="low"),
    setting("mistral mistral-large-latest", "effort", R, reasoning_effort="none"),
    refused("mistral codestral-latest", "image", R, f"{PART}/type", chat(saying(IMAGE))),
    refused("mistral", "audio", R, f"{PART}/type", chat(saying({"type": "input_audio", "input_audio": "AA"}))),

    setting(DEEPSEEK, "request.out-of-range", R, top_p=1.5),
    setting(DEEPSEEK, "range", NOTE, presence_penalty=2.5),
    refused(DEEPSEEK, "request.empty-calls", R, "/messages/1/tool_calls",
            chat(QUESTION, ANSWER | {"tool_calls": []}, QUESTION)),
    setting(DEEPSEEK, "zero", R, top_p=0),
    setting(DEEPSEEK, "one-answer", R, n=3),
    setting(DEEPSEEK, "lone-top-logprobs", R, top_logprobs=3),
    setting(DEEPSEEK, "token-ceiling", R, max_tokens=393217),
    setting("deepseek deepseek-chat chat", "token-ceiling", NOTE, max_tokens=8193),
    setting(DEEPSEEK, "effort", R, reasoning_effort="auto"),
    refused(DEEPSEEK, "too-many-stops", NOTE, "/stop/16", stops(17)),
    refused("deepseek DeepSeek-R1 chat", "model-name", NOTE, "/model", chat()),
    refused(DEEPSEEK, "tool-type", R, "/tools/0/type", chat(tools=[{"type": "custom", "custom": {"name": "a"}}])),
    refused(DEEPSEEK, "tool-name", R, "/tools/0/function/name", with_tool("files.read")),
    refused(DEEPSEEK, "request.no-content", R, "/messages/1", chat(QUESTION, {"role": "assistant"}, QUESTION)),

    refused("xai", "named-turn", NOTE, "/messages/0/name", chat(SYSTEM | {"name": "example"}, QUESTION)),
    setting("xai", "live-search", R, search_parameters={"mode": "auto"}),
    refused("xai - responses", "background", NOTE, "/background", request("responses", background=True)),
    refused("xai grok-3", "image", NOTE, f"{PART}/type", chat(saying(IMAGE))),
    setting("xai grok-3-mini", "older-stop", NOTE, stop=["end"]),
    setting("xai grok-4.5", "effort", NOTE, reasoning_effort="xhigh"),
    refused("xai - responses", "metadata", NOTE, "/metadata", request("responses", metadata={"a": "b"})),
    refused("xai", "too-many-tools", NOTE, "/tools", chat(tools=[tool("chat", f"t{each}") for each in range(201)])),
    refused("xai", "root-union", NOTE, f"{ROOT}/anyOf", with_tool(schema=closed(a=STRING) | {"anyOf": [{}]})),
    refused("xai", "root-type", NOTE, f"{ROOT}/type", with_tool(schema=STRING)),

    setting("groq", "token-ceiling", R, max_completion_tokens=65537),
    setting("groq llama-3.3-70b-versatile", "token-ceiling", R, max_tokens=32769),
    refused("groq", "too-many-stops", R, "/stop/4", stops(5)),
    setting("groq", "request.json-not-mentioned", R, **JSON_MODE),
    refused("groq", "untyped-call", R, CALL, with_call(type=None)),
    setting("groq", "effort-value", R, reasoning_effort="none"),
    setting("groq qwen/qwen3.8-27b", "effort-value", R, reasoning_effort="minimal"),
    setting("groq llama-3.1-8b-instant", "no-effort", R, reasoning_effort="low"),
    setting("groq", "two-reasoning-switches", R, include_reasoning=True, reasoning_format="raw"),
    setting("groq", "service-tier", NOTE, service_tier="priority"),
    setting("groq", "unsupported-field", NOTE, logit_bias={"1": 5}),
    refused("groq", "required-of-nothing", NOTE, f"{ROOT}/required", with_tool(schema=closed())),
    refused("groq", "tool-type", R, "/tools/0/type", chat(**SEARCH)),
    refused("groq", "user-calls", R, "/messages/1/tool_calls",
            chat(QUESTION, calls("chat", "c")[0] | QUESTION, *results("chat", "c"))),
    refused("groq llama-3.1-8b-instant", "unseen-image", NOTE, f"{PART}/type", chat(saying(IMAGE))),
    refused("groq mixtral-8x7b-32768", "retired-model", NOTE, "/model", chat()),

    refused("cerebras", "too-many-stops", R, "/stop/4", stops(5)),
    setting("cerebras", "effort", NOTE, reasoning_effort="minimal"),
    setting("cerebras", "schema-with-tools", NOTE, **output("chat", closed(a=STRING)), **TOOLS),
    setting("cerebras kimi-k3", "model-effort", NOTE, reasoning_effort="medium"),
    refused("cerebras", "mixed-strict", R, "/tools/1/function/strict", with_strictness(True, False)),
    refused("cerebras", "free-form-object", NOTE, "/response_format/json_schema/schema/properties/a",
            chat(**output("chat", closed(a={"type": "object"})))),

    refused("moonshot", "empty-answer", R, "/messages/1/content", chat(QUESTION, SILENCE, QUESTION)),
    refused("moonshot", "developer-role", R, "/messages/0/role", chat(DEVELOPER, QUESTION)),
    refused("moonshot", "empty-text", R, f"{PART}/text", chat(saying({"type": "text", "text": ""}))),
    refused("moonshot", "root-type", NOTE, f"{ROOT}/type", with_tool(schema=STRING)),
    refused("moonshot", "image-url", NOTE, URL, chat(saying(IMAGE))),
    refused("moonshot", "tool-name", R, "/tools/0/function/name", with_tool("files.read")),
    setting("moonshot", "lone-top-logprobs", NOTE, top_logprobs=3),
    setting("moonshot", "effort-none", R, reasoning_effort="none"),
    setting("moonshot", "penalty", NOTE, presence_penalty=0.5),
    setting("moonshot kimi-k2.6", "effort-and-thinking", R, reasoning_effort="high", thinking={"type": "enabled"}),
    refused("moonshot", "too-many-stops", NOTE, "/stop/5", stops(6)),
    setting(KIMI_3, "penalty", R, frequency_penalty=0.5),
    setting(KIMI_3, "one-answer", R, n=2),
    setting(KIMI_3, "logprobs", NOTE, logprobs=True),
    setting(KIMI_3, "named-while-thinking", R, **NAMED),
    setting("moonshot moonshot-v1-8k", "request.out-of-range", NOTE, temperature=1.5),

    setting("alibaba", "request.out-of-range", R, n=5),
    setting("alibaba", "zero", R, repetition_penalty=0),
    setting("alibaba", "empty-tools", R, tools=[]),
    setting("alibaba qwen-max", "token-ceiling", NOTE, max_tokens=8193),
    setting("alibaba qwen3-235b-a22b-thinking-2507", "always-thinks", R, enable_thinking=False),
    setting("alibaba qwq-plus", "stream-only", NOTE, stream=False),
    refused("alibaba qwen-plus", "json-while-thinking", NOTE, "/response_format",
            chat(ASKS_FOR_JSON, **JSON_MODE, enable_thinking=True)),
    refused("alibaba", "reserved-name", NOTE, "/tools/0/function/name", with_tool("search")),
    refused("alibaba", "image-url", R, URL, with_image("photos/a.png")),
    refused("alibaba qwen3-max", "image", NOTE, f"{PART}/type", chat(saying(IMAGE))),
    refused("alibaba Qwen/Qwen3-32B", "model-name", NOTE, "/model", chat()),
    refused("alibaba", "developer-role", R, "/messages/0/role", chat(DEVELOPER, QUESTION)),
    refused("alibaba", "no-user-turn", NOTE, "/messages", chat(SYSTEM)),

    refused("openrouter google/gemini-3.6-flash", "always-reasons", NOTE, "/reasoning/enabled",
            chat(reasoning={"enabled": False})),
    refused("openrouter", "effort-and-budget", R, "/reasoning/max_tokens",
            chat(reasoning={"effort": "low", "max_tokens": 2000})),
    refused("openrouter", "too-many-models", R, "/models/3", chat(models=["a/1", "a/2", "a/3", "a/4"])),
    setting("openrouter meta-llama/llama-guard-4-12b", "no-tools", NOTE, **TOOLS),
    setting("openrouter anthropic/claude-sonnet-4.5", "forcing-while-thinking", NOTE, **NAMED,
            reasoning={"effort": "low"}),

    setting("together openai/gpt-oss-120b", "effort", NOTE, reasoning_effort="none"),
    setting("together deepseek-ai/DeepSeek-V4-Pro", "forcing-while-thinking", NOTE, **NAMED),

    refused("lmstudio", "image-in-result", R, "/messages/2/content",
            chat(QUESTION, *calls("chat", "c"), results("chat", "c")[0] | {"content": [PICTURE]})),
    refused("lmstudio", "root-type", R, ROOT, with_tool(schema={})),
    refused("lmstudio", "root-properties", NOTE, ROOT, with_tool(schema={"type": "object"})),
    refused("lmstudio", "image-url", NOTE, URL, with_image("data:image/webp;base64,UklGRg==")),

    *(case for server in ("vllm", "llamacpp", "lmstudio") for case in (
        refused(f"{server} {QWEN_3_5}", "no-user-turn", NOTE, "/messages", chat(SYSTEM)),
        refused(f"{server} {QWEN_3_5}", "request.late-system-turn", NOTE, "/messages/1", chat(QUESTION, SYSTEM)),
        refused(f"{server} gemma-3-4b-it", "request.same-role-twice", NOTE, "/messages/1", chat(QUESTION, QUESTION)),
    )),

    setting("vllm", "request.out-of-range", R, min_p=2),
    setting("vllm openai/gpt-oss-20b", "effort", R, reasoning_effort="none"),
    setting("vllm Qwen/Qwen3.8-27B", "template-effort", NOTE, reasoning_effort="high"),
    refused(f"vllm {QWEN_3_5}", "developer-role", NOTE, "/messages/0/role", chat(DEVELOPER, QUESTION)),
    setting("vllm", "zero", R, top_p=0),
    setting("vllm", "lone-top-logprobs", R, top_logprobs=3),
    setting("vllm", "many-logprobs", NOTE, top_logprobs=21, logprobs=True),
    setting("vllm", "empty-tools", R, tools=[]),
    setting("vllm", "lone-stream-options", R, stream_options={"include_usage": True}),
    setting("vllm", "choice-without-tools", R, tool_choice="auto"),
    refused("vllm", "empty-stop", R, "/stop/1", chat(stop=["end", ""])),
    refused("vllm", "document", NOTE, f"{PART}/type", chat(saying(FILE))),
    refused("vllm google/gemma-2-9b-it", "no-system-role", NOTE, "/messages/0/role", chat(SYSTEM, QUESTION)),

    refused("llamacpp", "request.arguments-not-json", R, f"{CALL}/function/arguments",
            with_call(function={"name": "a", "arguments": ""})),
    refused("llamacpp", "untyped-call", R, CALL, with_call(type=None)),
    refused("llamacpp", "two-last-answers", R, "/messages/2/role", chat(QUESTION, ANSWER, ANSWER)),
    refused("llamacpp", "tool-type", R, "/tools/0/type", chat(**SEARCH)),
    refused("llamacpp", "part", R, f"{PART}/type", chat(saying(THOUGHT))),
    setting("llamacpp Qwen3.8-27B.gguf", "template-effort", NOTE, reasoning_effort="high"),
    setting("llamacpp", "lone-top-logprobs", R, top_logprobs=3),
    setting("llamacpp", "logprobs-with-tools", R, logprobs=True, stream=True, **TOOLS),
    setting("llamacpp", "second-grammar", R, grammar='root ::= "a"', **TOOLS),

    refused(OLLAMA, "part", R, f"{PART}/type", chat(saying(THOUGHT))),
    refused(OLLAMA, "image-data", R, URL, with_image("data:image/gif;base64,R0lGODlh")),
    setting(OLLAMA, "reasoning-switch", R, reasoning=True),
    setting(OLLAMA, "many-logprobs", R, top_logprobs=21, logprobs=True),
    refused(NATIVE, "bare-image", R, "/messages/0/images/0", chat(QUESTION | {"images": ["data:image/png;base64,AA"]})),
    setting(NATIVE, "duration", R, keep_alive="forever"),
    setting("ollama llama3.1:8b ollama", "no-thinking", NOTE, think=True),
    setting("ollama gemma3:4b chat", "no-tools", NOTE, tools=[tool("chat", "a", {"type": "object", "properties": {}})]),
]
# fmt: on
