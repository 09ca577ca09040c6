"""Requests that one provider or model refuses for a parameter, each beside a target that takes it."""

from typing import NamedTuple

from tests.doctor.request.bodies import QUESTION, STRING, calls, closed, output, request, results, tool

R, NOTE = "rejected", "note"
ANSWER, SYSTEM = {"role": "assistant", "content": "{"}, {"role": "system", "content": "Be brief."}
TOOLS = {"tools": [tool("chat")]}
FORCED = TOOLS | {"tool_choice": "required"}
THINKS, DOES_NOT_THINK = {"thinking": {"type": "adaptive"}}, {"thinking": {"type": "disabled"}}
BUDGET = {"thinking": {"type": "enabled", "budget_tokens": 1024}}
THOUGHT = ANSWER | {"reasoning_content": "Hm."}
IMAGE = {"type": "image_url", "image_url": {"url": "https://example.test/a.png"}}
FILE = {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64,JVBERg=="}}
DOCUMENT = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBERg=="}}
SILENCE, CACHED = ANSWER | {"content": ""}, {"cache_control": {"type": "ephemeral"}}
SIGNED = {"type": "thinking", "thinking": "Hm.", "signature": "EqQB" * 30}
TEXT, DEVELOPER = {"type": "text", "text": "Hi"}, SYSTEM | {"role": "developer"}
FAILURE = {"type": "tool_result", "tool_use_id": "c", "is_error": True, "content": ""}
ANY_TOOL = {
    "tools": [{"toolSpec": {"name": "a", "inputSchema": {"json": closed(a=STRING)}}}],
    "toolChoice": {"any": {}},
}
DESCRIBED_TWICE = closed(a={"$ref": "#/$defs/A", "description": "One"}) | {
    "$defs": {"A": STRING | {"description": "Two"}}
}
SEARCH, RESULT = {"googleSearch": {}}, {"toolResult": {"toolUseId": "c", "content": [{"text": "4"}]}}
TITLED_UNION = {"type": "object", "properties": {"a": {"anyOf": [STRING, {"type": "integer"}], "title": "A"}}}
UNTYPED = {"type": "object", "properties": {"a": {"description": "Anything"}}}
PART, MODE = "/messages/0/content/0", "/response_format/type"


class Case(NamedTuple):
    """The targets are "provider model endpoint"."""

    target: str
    body: dict
    rule: str
    effect: str
    pointer: str
    taken_by: str


def chat(*history, **fields):
    return request("chat", *history, **fields)


def messages(*history, **fields):
    return request("messages", *history, **fields)


def saying(part):
    return {"role": "user", "content": [part]}


def a_round(call_id="abcDEF123"):
    return [QUESTION, *calls("chat", call_id), {"role": "tool", "tool_call_id": call_id, "content": "4"}]


def thinking(**config):
    return {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}], "generationConfig": {"thinkingConfig": config}}


def converse(**config):
    return {"messages": [{"role": "user", "content": [{"text": "Hi"}]}], "inferenceConfig": config}


def answered_by(name):
    call, result = {"functionCall": {"name": "a", "args": {}}}, {"functionResponse": {"name": name, "response": {}}}
    return {
        "contents": [*thinking()["contents"], {"role": "model", "parts": [call]}, {"role": "user", "parts": [result]}]
    }


def answered_with(*blocks, asker="assistant"):
    body = failed_in_silence()
    body["messages"][1]["role"], body["messages"][2]["content"] = asker, list(blocks)
    return body


def calling_with(block):
    body = answered_with(RESULT)
    body["messages"][1]["content"].insert(0, block)
    return body


def failed_in_silence():
    call = {"toolUse": {"toolUseId": "c", "name": "look_up", "input": {}}}
    result = {"toolResult": {"toolUseId": "c", "status": "error", "content": []}}
    turns = [*converse()["messages"], {"role": "assistant", "content": [call]}, saying(result)]
    return {
        "messages": turns,
        "toolConfig": {"tools": [{"toolSpec": {"name": "look_up", "inputSchema": {"json": closed()}}}]},
    }


def at_field(target, rule, effect, taken_by, **fields):
    """The first of the fields is the one at fault."""
    endpoint = "messages" if target.startswith("anthropic") else "chat"
    return Case(target, request(endpoint, **fields), rule, effect, f"/{next(iter(fields))}", taken_by)


def gpt(model):
    return f"openai {model} chat"


def claude(model):
    return f"anthropic claude-{model}"


GPT_4, SONNET, ANY, DEEPSEEK = gpt("gpt-4.1"), claude("sonnet-4-5"), "generic", "deepseek deepseek-v4-pro chat"
REASONED = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAA"}
STORED_CALL = [
    QUESTION,
    calls("responses", "c")[0] | {"id": "fc_1"},
    {"type": "function_call_output", "call_id": "c", "output": "4"},
]

# fmt: off
CASES = [
    at_field(gpt("gpt-6-sol"), "request.old-token-limit", R, GPT_4, max_tokens=99),
    at_field(gpt("gpt-7"), "request.old-token-limit", NOTE, GPT_4, max_tokens=99),
    at_field(gpt("gpt-5.5"), "openai.sampling", R, gpt("gpt-5.4"), temperature=0),
    at_field(gpt("gpt-5.2"), "openai.sampling", R, ANY, top_p=0.5, reasoning_effort="low"),
    at_field(gpt("o3"), "openai.penalty", R, GPT_4, presence_penalty=0.5),
    at_field(gpt("gpt-5.6-luna"), "openai.logprobs", R, gpt("gpt-5.4"), logprobs=True),
    at_field(gpt("gpt-5"), "openai.stop", R, gpt("o3-mini"), stop=["a"]),
    at_field(gpt("gpt-6-astra"), "openai.effort-none", R, gpt("gpt-6-sol"), reasoning_effort="none"),
    at_field(gpt("gpt-5.6"), "openai.effort-minimal", R, gpt("gpt-5"), reasoning_effort="minimal"),
    at_field(GPT_4, "openai.no-effort", R, gpt("o3"), reasoning_effort="low"),
    at_field(gpt("gpt-5.4"), "openai.effort-with-tools", R, gpt("gpt-5.2"), reasoning_effort="low", **TOOLS),
    at_field(gpt("gpt-5.6"), "openai.tools-while-reasoning", R, gpt("gpt-5.5"), **TOOLS),
    at_field(gpt("gpt-6.2-sol"), "openai.no-tools-on-chat", R, gpt("gpt-5.4"), **TOOLS),
    at_field(gpt("gpt-5-pro"), "openai.responses-only", NOTE, GPT_4, model="m"),
    Case(gpt("o1-mini"), chat(SYSTEM, QUESTION), "openai.system-role", R, "/messages/0/role", gpt("o3")),
    Case(gpt("o3"), chat(QUESTION, {"role": "function", "name": "f", "content": "4"}), "openai.function-role", NOTE,
         "/messages/1/role", GPT_4),
    Case("openai gpt-5 responses", request("responses", *STORED_CALL), "request.id-without-reasoning", NOTE,
         "/input/1/id", "openai gpt-4.1 responses"),
    Case("openai gpt-5 responses", request("responses", QUESTION, REASONED, *STORED_CALL[1:], QUESTION,
         ANSWER | {"id": "msg_2"}, QUESTION), "request.id-without-reasoning", NOTE, "/input/5/id", ""),
    Case(GPT_4, chat(saying({"type": "input_image"})), "request.foreign-part", R, f"{PART}/type", ""),
    Case(GPT_4, chat(saying({"text": "Hi"})), "request.untyped-part", R, PART, ""),
    Case(SONNET, messages(saying(IMAGE)), "request.foreign-part", R, f"{PART}/type", ""),

    at_field("azure gpt-5.4", "request.old-token-limit", R, "azure grok-4", max_tokens=99),
    at_field("azure gpt-5.6 chat", "openai.tools-while-reasoning", NOTE, "azure gpt-5.5", **TOOLS),
    at_field("azure gpt-4o", "openai.no-effort", NOTE, "azure o3", reasoning_effort="low"),

    at_field(claude("opus-4-7"), "anthropic.sampling", R, SONNET, temperature=0),
    at_field(claude("haiku-6"), "anthropic.sampling", NOTE, SONNET, temperature=0),
    at_field(claude("fable-5"), "anthropic.top-k", R, SONNET, top_k=5),
    at_field(SONNET, "anthropic.two-samplers", R, claude("sonnet-4-20250514"), top_p=0.9, temperature=0),
    at_field(SONNET, "anthropic.temperature-while-thinking", R, "generic - messages", temperature=0, **BUDGET),
    Case(claude("opus-5"), messages(**BUDGET), "anthropic.thinking-budget", R, "/thinking/type", SONNET),
    Case(SONNET, messages(**THINKS), "anthropic.no-adaptive-thinking", R, "/thinking/type", claude("opus-4-6")),
    Case(claude("fable-5-1"), messages(**DOES_NOT_THINK), "anthropic.always-thinks", R, "/thinking/type",
         claude("sonnet-5")),
    Case(SONNET, messages(output_config={"effort": "low"}), "anthropic.no-effort", R, "/output_config/effort",
         claude("opus-4-5")),
    Case(claude("opus-4-6"), messages(output_config={"effort": "xhigh"}), "anthropic.effort-xhigh", R,
         "/output_config/effort", claude("opus-4-7")),
    Case("anthropic", messages(QUESTION, ANSWER), "anthropic.prefill", R, "/messages/1", SONNET),
    Case(SONNET, messages(QUESTION, SYSTEM), "request.system-turn", R, "/messages/1", claude("opus-4-8")),
    Case(claude("opus-4-8"), messages(SYSTEM, QUESTION), "request.system-turn", R, "/messages/0", ""),
    Case("anthropic - chat", chat(response_format={"type": "json_object"}), "anthropic.format-ignored", "ignored",
         "/response_format", ""),

    Case("bedrock", converse(temperature=0, topP=0.9), "anthropic.two-samplers", R, "/inferenceConfig/topP",
         "bedrock us.amazon.nova-pro-v1:0"),
    Case("bedrock us.anthropic.claude-opus-4-7", converse(temperature=0), "anthropic.sampling", NOTE,
         "/inferenceConfig/temperature", "bedrock"),

    Case("gemini - gemini", thinking(thinkingBudget=9, thinkingLevel="low"), "gemini.budget-and-level", R,
         "/generationConfig/thinkingConfig/thinkingBudget", "generic - gemini"),
    Case("gemini gemini-2.5-pro gemini", thinking(thinkingBudget=0), "gemini.always-thinks", NOTE,
         "/generationConfig/thinkingConfig/thinkingBudget", "gemini gemini-2.5-flash gemini"),
    Case("vertex gemini-2.5-flash", thinking(thinking_level="LOW"), "gemini.no-thinking-level", R,
         "/generationConfig/thinkingConfig/thinking_level", "vertex"),

    Case("mistral mistral-large-latest", chat(*a_round("call_1")), "request.call-id-shape", R,
         "/messages/1/tool_calls/0/id", GPT_4),
    Case("mistral", chat(*a_round(), QUESTION), "request.user-after-result", NOTE, "/messages/3", GPT_4),
    Case("mistral", chat(QUESTION, ANSWER), "mistral.last-turn", R, "/messages/1", GPT_4),
    Case("mistral", chat(tools=[{"type": "web_search"}]), "mistral.tool-type", NOTE, "/tools/0/type", GPT_4),
    at_field("mistral", "request.new-token-limit", R, GPT_4, max_completion_tokens=99),
    at_field("mistral", "mistral.other-field", NOTE, GPT_4, seed=1),
    *(Case(name, chat(QUESTION, THOUGHT, QUESTION), "request.reasoning-sent-back", R, "/messages/1/reasoning_content",
           DEEPSEEK) for name in ("mistral", "groq", "cerebras")),

    *(Case(name, chat(*a_round()), "request.reasoning-dropped", R, "/messages/1", "deepseek deepseek-chat chat")
      for name in (DEEPSEEK, "moonshot")),
    Case(DEEPSEEK, chat(*a_round(), ANSWER, QUESTION), "request.old-reasoning-dropped", NOTE, "/messages/1", ANY),
    Case(DEEPSEEK, chat(**FORCED), "deepseek.forcing-while-thinking", R, "/tool_choice", "deepseek deepseek-chat chat"),
    Case(DEEPSEEK, chat(**output("chat", closed())), "deepseek.no-schema-mode", R, MODE, GPT_4),
    at_field(DEEPSEEK, "request.new-token-limit", "ignored", GPT_4, max_completion_tokens=99),
    at_field("ollama", "request.new-token-limit", "ignored", GPT_4, max_completion_tokens=99),

    at_field("xai", "xai.penalty", R, GPT_4, presence_penalty=0.5),
    at_field("xai", "xai.zero-penalty", NOTE, GPT_4, frequency_penalty=0),
    at_field("xai", "xai.stop", R, "xai grok-4.20-non-reasoning", stop=["a"]),
    at_field("xai grok-4.20-reasoning", "xai.no-effort", R, "xai", reasoning_effort="low"),
    at_field("xai grok-4.6", "xai.effort-none", R, "xai", reasoning_effort="none"),

    Case("moonshot", chat(**FORCED), "moonshot.forcing-while-thinking", R, "/tool_choice", ANY),
    at_field("moonshot", "moonshot.temperature", R, "moonshot moonshot-v1-8k", temperature=0.6),
    at_field("moonshot", "moonshot.temperature", R, ANY, temperature=1, **DOES_NOT_THINK),
    at_field("moonshot kimi-k3", "moonshot.top-p", NOTE, ANY, top_p=1),
    at_field("moonshot kimi-k2.7-code", "moonshot.always-thinks", R, "moonshot", **DOES_NOT_THINK),

    Case("alibaba", chat(**FORCED, enable_thinking=True), "alibaba.forcing-while-thinking", R, "/tool_choice", ANY),
    Case("alibaba", chat(saying({"type": "file"})), "alibaba.file-part", R, f"{PART}/type", GPT_4),
    Case("alibaba qwen3-32b", chat(), "alibaba.thinking-needs-stream", R, "", "alibaba"),
    at_field("alibaba qwen3-235b-a22b", "alibaba.thinking-needs-stream", R, "alibaba", enable_thinking=True),

    at_field("cerebras", "cerebras.always-reasons", R, "cerebras zai-glm-4.7", disable_reasoning=True),
    at_field("cerebras", "request.store", R, GPT_4, store=False),
    Case("groq", chat(saying(IMAGE)), "groq.image", R, f"{PART}/type", "groq meta-llama/llama-4-scout"),
    at_field("groq qwen/qwen3-32b", "groq.effort", R, "groq", reasoning_effort="high"),
    Case("lmstudio", chat(response_format={"type": "json_object"}), "lmstudio.json-object", R, MODE, ""),
    at_field("lmstudio", "lmstudio.named-choice", R, GPT_4,
             tool_choice={"type": "function", "function": {"name": "look_up"}}, **TOOLS),
    at_field("vllm", "vllm.tool-parser", NOTE, GPT_4, tool_choice="auto", **TOOLS),

    Case("groq", chat(QUESTION | {"timestamp": 7}), "groq.message-field", R, "/messages/0/timestamp", ANY),
    Case("mistral", chat(QUESTION, SILENCE, QUESTION), "mistral.empty-answer", R, "/messages/1/content", ANY),
    Case("xai", chat(QUESTION, SILENCE, QUESTION), "xai.empty-message", NOTE, "/messages/1/content", ANY),
    Case("anthropic", messages(tools=[tool("messages", "first"), tool("messages") | {"defer_loading": True} | CACHED]),
         "anthropic.cached-deferred-tool", R, "/tools/1/cache_control", ""),
    Case("anthropic", messages(QUESTION, ANSWER | {"content": [SIGNED | CACHED]}, QUESTION),
         "anthropic.cached-thinking", R, "/messages/1/content/0/cache_control", ""),
    Case("openai gpt-4.1 responses",
         request("responses", QUESTION, calls("responses", "c")[0] | {"id": "c"}, *results("responses", "c")),
         "openai.call-item-id", R, "/input/1/id", ""),
    Case(GPT_4, chat(QUESTION, *calls("chat", "c"), results("chat", "c")[0] | {"content": [IMAGE]}),
         "openai.image-in-result", NOTE, "/messages/2/content", ANY),
    Case("vertex", thinking() | {"tools": [{"functionDeclarations": [{"name": "a", "parameters": STRING}]}]},
         "vertex.root-type", R, "/tools/0/functionDeclarations/0/parameters/type", ""),
    Case("bedrock", converse() | {"toolConfig": {"tools": []}}, "bedrock.empty-tools", R, "/toolConfig/tools", ""),
    Case("bedrock", failed_in_silence(), "bedrock.empty-failure", R, "/messages/2/content/0/toolResult/content", ""),
    Case("ollama", chat(saying(IMAGE)), "ollama.image-url", R, f"{PART}/image_url/url", GPT_4),
    Case("ollama", chat(saying(FILE)), "ollama.document", R, f"{PART}/type", GPT_4),
    Case("ollama qwen3 messages", messages(saying(DOCUMENT)), "ollama.document-ignored", "ignored", f"{PART}/type", ""),
    Case("llamacpp", chat(saying(FILE)), "llamacpp.document", R, f"{PART}/type", GPT_4),

    at_field("groq llama-3.1-8b-instant", "groq.unlisted-field", NOTE, ANY, top_k=4),
    Case("groq llama-3.1-8b-instant", chat(QUESTION | {"id": "m"}), "groq.unlisted-field", NOTE, "/messages/0/id", ANY),
    at_field("groq", "groq.one-answer", R, ANY, n=2),
    at_field("groq", "groq.logprobs", NOTE, ANY, logprobs=True),
    Case("mistral", chat(QUESTION | {"name": "Ann"}), "mistral.other-field", NOTE, "/messages/0/name", ANY),
    Case("mistral", chat(DEVELOPER, QUESTION), "mistral.developer-role", NOTE, "/messages/0/role", ANY),
    at_field("cerebras", "cerebras.unlisted-field", NOTE, ANY, top_k=4),
    Case("deepseek - chat", chat(DEVELOPER, QUESTION), "deepseek.developer-role", R, "/messages/0/role", ANY),
    Case("deepseek - chat", chat(saying(IMAGE)), "deepseek.part", NOTE, f"{PART}/type", ANY),
    at_field("xai grok-4-fast", "xai.older-effort", NOTE, "xai", reasoning_effort="low"),
    at_field("xai grok-3-mini", "xai.older-penalty", NOTE, "xai grok-3", presence_penalty=1),
    at_field("xai", "xai.choice-without-tools", NOTE, ANY, tool_choice="auto"),
    Case("xai - responses", request("responses", instructions="Be brief.", previous_response_id="r"),
         "xai.instructions-again", R, "/instructions", "openai - responses"),
    Case("anthropic", messages(saying(TEXT | {"id": "t1"})), "anthropic.unlisted-field", NOTE, f"{PART}/id", ""),
    Case("anthropic", messages(saying({"type": "image", "source": {"type": "base64", "media_type": "image/jpg"}})),
         "anthropic.image-type", R, f"{PART}/source/media_type", ""),
    Case("anthropic", messages(system=[TEXT | CACHED] * 5), "anthropic.cache-marks", R, "/system/4/cache_control", ""),
    Case("anthropic", messages(system=[TEXT | CACHED | {"text": ""}]), "anthropic.cached-empty-text", R,
         "/system/0/cache_control", ""),
    Case("anthropic", messages(QUESTION, *calls("messages", "c"), saying(FAILURE)), "anthropic.empty-failure", R,
         "/messages/2/content/0/content", ""),
    Case(SONNET, messages(QUESTION, ANSWER | {"content": "It is "}), "anthropic.prefill-space", R,
         "/messages/1/content", ""),
    Case("bedrock", {"messages": [saying({"document": {"name": "a.pdf"}})]}, "bedrock.document-name", R,
         f"{PART}/document/name", ""),
    Case("bedrock anthropic.claude-sonnet-4-6", converse(), "bedrock.no-profile", NOTE, "", "bedrock"),
    Case("bedrock us.meta.llama3-3-70b-instruct-v1:0", converse() | {"toolConfig": ANY_TOOL}, "bedrock.forced-choice",
         NOTE, "/toolConfig/toolChoice", "bedrock"),
    Case("gemini gemini-2.5-flash gemini", answered_by(""), "gemini.unnamed-result", R,
         "/contents/2/parts/0/functionResponse/name", ""),
    Case("moonshot", chat(tools=[tool("chat", schema=DESCRIBED_TWICE)]), "moonshot.beside-ref", NOTE,
         "/tools/0/function/parameters/properties/a/$ref", ANY),
    Case("openai gpt-4.1 responses",
         request("responses", QUESTION, calls("responses", "c")[0] | {"name": "a.b"}, *results("responses", "c")),
         "openai.name-in-history", R, "/input/1/name", ""),
    at_field(gpt("o3"), "openai.effort-value", NOTE, ANY, reasoning_effort="utmost"),
    Case("gemini gemini-2.5-flash gemini", thinking() | {"tools": [{"functionDeclarations": [{"name": "a"}]}, SEARCH]},
         "gemini.mixed-tools", NOTE, "/tools/1/googleSearch", "gemini gemini-3-flash-preview gemini"),
    Case("vertex", thinking() | {"tools": [{"functionDeclarations": [{"name": "a", "parameters": TITLED_UNION}]}]},
         "vertex.beside-any-of", NOTE, "/tools/0/functionDeclarations/0/parameters/properties/a/anyOf", ""),
    Case("bedrock", answered_with(RESULT, asker="user"), "bedrock.call-by-user", R, "/messages/1/content", ""),
    Case("bedrock us.meta.llama4-maverick", answered_with(RESULT, {"text": "And?"}), "bedrock.text-with-result", R,
         "/messages/2/content", "bedrock"),
    Case("bedrock us.deepseek.r1-v1:0", {"messages": [saying({"reasoningContent": {}})]},
         "bedrock.reasoning-sent-back", NOTE, f"{PART}/reasoningContent", ""),
    Case("bedrock", answered_with(RESULT, {"document": {"format": "md", "name": "a"}}, {"cachePoint": {}}),
         "bedrock.cached-document", NOTE, "/messages/2/content/2/cachePoint", "bedrock us.amazon.nova-pro-v1:0"),
    Case("llamacpp Qwen3.5-9B", chat(SYSTEM, SYSTEM, QUESTION), "llamacpp.second-system-turn", NOTE,
         "/messages/1/role", "llamacpp"),
    Case("bedrock", converse() | {"toolConfig": {}}, "bedrock.empty-tool-config", R, "/toolConfig", ""),
    Case("bedrock us.meta.llama3-3-70b", calling_with({"text": "Wait."}), "bedrock.text-with-call", NOTE,
         "/messages/1/content", "bedrock"),
    Case("vllm Qwen/Qwen3.5-9B", chat(SYSTEM, SYSTEM, QUESTION), "vllm.late-system-turn", NOTE, "/messages/1/role",
         "vllm"),
    Case("groq llama-3.3-70b-versatile", chat(**output("chat", closed(a=STRING))), "groq.no-schema-mode", R, MODE,
         "groq"),
    Case("gemini gemini-3.6-flash gemini", {"contents": [{"role": "model", "parts": [{"text": "{"}]}]},
         "gemini.prefill", NOTE, "/contents/0", "gemini gemini-2.5-flash gemini"),
    Case("llamacpp - responses", request("responses", QUESTION, ANSWER, QUESTION), "llamacpp.untyped-answer", R,
         "/input/1", "openai - responses"),
    Case("llamacpp - responses", request("responses", QUESTION, *calls("responses", "c"), STORED_CALL[2] | {
         "output": [{"type": "input_image", "image_url": "a.png"}]}), "llamacpp.file-in-result", NOTE,
         "/input/2/output/0/type", "openai - responses"),
    at_field("ollama - chat", "ollama.effort", NOTE, ANY, reasoning_effort="minimal"),
    Case("gemini - gemini", {"contents": [{"parts": [{}]}]}, "gemini.empty-part", R, "/contents/0/parts/0", ""),
    Case("anthropic", messages(saying({"type": "image", "source": {"type": "base64", "data": "AA"}})),
         "anthropic.no-media-type", R, f"{PART}/source", ""),
    Case(GPT_4, chat(saying(IMAGE | {"image_url": {"url": "http://localhost/a.png"}})), "openai.local-image", R,
         f"{PART}/image_url/url", ANY),
    Case(GPT_4, chat(saying({"type": "file", "file": {"data": "AA"}})), "openai.unlisted-field", NOTE,
         f"{PART}/file/data", ANY),
    Case("gemini - gemini", thinking() | {"tools": [{"functionDeclarations": [{"name": "a", "parameters": UNTYPED}]}]},
         "gemini.untyped", NOTE, "/tools/0/functionDeclarations/0/parameters/properties/a", ""),
    Case("gemini - gemini", thinking() | {"toolConfig": {"functionCallingConfig": {"mode": "AUTO"}}},
         "gemini.choice-without-functions", NOTE, "/toolConfig/functionCallingConfig", ""),
    at_field(GPT_4, "openai.two-token-limits", NOTE, ANY, max_tokens=9, max_completion_tokens=9),
]
# fmt: on
