"""For the rules of the large providers, a place in a request, a value there that is refused, and one that is taken."""

from typing import Any, NamedTuple

from tests.doctor.request.bodies import QUESTION, STRING, calls, request, results, tool
from tests.doctor.request.model_cases import (
    ANY_TOOL,
    BUDGET,
    CACHED,
    FILE,
    IMAGE,
    RESULT,
    SIGNED,
    SYSTEM,
    TEXT,
    TOOLS,
    a_round,
    answered_by,
    answered_with,
    chat,
    converse,
    messages,
    saying,
    thinking,
)

R, NOTE = "rejected", "note"
PART, PNG = "/messages/0/content/0", "iVBORw0KGgoAAAA"


class Pair(NamedTuple):
    """None leaves the field out. `at` is where the finding stands, if that is not the place itself."""

    target: str
    rule: str
    effect: str
    body: dict
    place: str
    refused: Any
    taken: Any = None
    at: str | None = None
    api_version: str = ""


def items(*history, **fields):
    return request("responses", *history, **fields)


def picture(kind="image", media_type="image/png"):
    return messages(saying({"type": kind, "source": {"type": "base64", "media_type": media_type, "data": PNG}}))


def parts(*given, **fields):
    return {"contents": [{"role": "user", "parts": [*(given or [{"text": "Hi"}])]}], "generationConfig": {}} | fields


def blocks(*given, **fields):
    return converse() | {"messages": [{"role": "user", "content": [{"text": "Hi"}, *given]}]} | fields


def document(name="a"):
    return {"document": {"format": "pdf", "name": name, "source": {"bytes": "JVBERg=="}}}


GPT, GPT_ITEMS, O3 = "openai gpt-4.1 chat", "openai gpt-5 responses", "openai o3 chat"
CLAUDE, FLASH, NOVA = "anthropic claude-sonnet-4-5", "gemini gemini-2.5-flash gemini", "bedrock us.amazon.nova-pro-v1:0"
VERTEX_CLAUDE = "vertex claude-sonnet-4-5 messages"
VERTEX, GEMINI_3 = "vertex gemini-2.5-flash", "gemini gemini-3.1-pro-preview gemini"
SEEING, URL = chat(saying(IMAGE)), f"{PART}/image_url/url"
ANSWER = {"type": "message", "role": "assistant", "id": "msg_1", "content": "Yes."}
REASONED = items(QUESTION, {"type": "reasoning", "id": "rs_1", "summary": []}, ANSWER, QUESTION)
CALLED = items(QUESTION, *calls("responses", "c"), *results("responses", "c"))
CLAUDE_CALLED = messages(QUESTION, *calls("messages", "c"), *results("messages", "c"))
INVOKED = {"messages": [QUESTION], "max_tokens": 9}
HOUR = {"type": "ephemeral", "ttl": "1h"}
FUNCTIONS = {"functionDeclarations": [{"name": "a"}]}
DECLARED = {"functionDeclarations": [{"name": "a", "parameters": {"type": "object", "properties": {"a": STRING}}}]}
FIELDS = "/tools/0/functionDeclarations/0/parameters/properties"
CONFIG, THINKING, MORE = "/generationConfig", "/generationConfig/thinkingConfig", "/additionalModelRequestFields"
JSON_ANSWER = {"generationConfig": {"responseMimeType": "application/json"}}
INLINE, BYTES = {"inlineData": {"mimeType": "image/png", "data": PNG}}, {"format": "png", "source": {"bytes": PNG}}
THINKING_BLOCKS = converse(maxTokens=4000) | {"additionalModelRequestFields": BUDGET}
SCHEMA_MODE = {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"schema": '{"type": "string"}'}}}}

# fmt: off
PAIRS = [
    Pair(GPT, "openai.output-ceiling", R, chat(), "/max_tokens", 32769, 32768),
    Pair(O3, "openai.output-ceiling", R, chat(), "/max_completion_tokens", 100001, 100000),
    Pair("azure gpt-4o chat", "openai.output-ceiling", NOTE, chat(), "/max_tokens", 16385, 16384),
    Pair("openai o3-mini chat", "openai.text-only", R, SEEING, PART, IMAGE, TEXT, f"{PART}/image_url"),
    Pair("openai gpt-4o-search-preview chat", "openai.search-sampling", R, chat(), "/temperature", 0.2),
    Pair(O3, "openai.parallel-calls", NOTE, chat(**TOOLS), "/parallel_tool_calls", False),
    Pair(O3, "openai.effort-level", NOTE, chat(), "/reasoning_effort", "xhigh", "high"),
    Pair("openai gpt-5.2 chat", "openai.effort-level", NOTE, chat(), "/reasoning_effort", "minimal", "none"),
    Pair(GPT, "openai.verbosity", NOTE, chat(), "/verbosity", "low", "medium"),
    Pair("openai gpt-4o responses", "openai.encrypted-reasoning", NOTE, items(include=[""]), "/include/0",
         "reasoning.encrypted_content", "file_search_call.results"),
    Pair(GPT, "openai.not-a-chat-model", NOTE, chat(), "/model", "gpt-3.5-turbo-instruct", "gpt-4.1"),
    Pair(GPT_ITEMS, "openai.minimal-with-tools", R, items(tools=[{"type": "web_search"}], reasoning={}),
         "/reasoning/effort", "minimal", "low"),
    Pair(GPT, "openai.metadata-unstored", R, chat(metadata={"a": "b"}), "/store", False, True, "/metadata"),
    Pair(GPT, "openai.empty-list", NOTE, chat(), "/tools", [], [tool("chat")]),
    Pair(GPT, "openai.speaker-name", R, chat(), "/messages/0/name", "Ann Lee", "Zoë"),
    Pair(GPT, "openai.call-name", R, chat(*a_round()), "/messages/1/tool_calls/0/function/name", "a.b", "a_b"),
    Pair(GPT, "openai.image-role", R, SEEING, "/messages/0/role", "system", "user", "/messages/0/content"),
    Pair(GPT, "openai.incomplete-call", R, chat(*a_round()), "/messages/1/tool_calls/0/type", None, "function"),
    Pair(GPT, "openai.incomplete-part", R, SEEING, URL, None, "https://example.test/a"),
    Pair(GPT, "openai.image-shape", R, SEEING, f"{PART}/image_url", "https://example.test/a", IMAGE["image_url"]),
    Pair(GPT, "openai.many-stops", NOTE, chat(), "/stop", list("abcde"), list("abcd"), "/stop/4"),
    Pair(GPT, "openai.lone-top-logprobs", R, chat(top_logprobs=2), "/logprobs", False, True, "/top_logprobs"),
    Pair(GPT, "openai.range", R, chat(), "/presence_penalty", 2.5, -2),
    Pair(GPT, "openai.long-identifier", NOTE, chat(), "/prompt_cache_key", "a" * 65, "a" * 64),
    Pair(GPT, "openai.unlisted-value", NOTE, SEEING, f"{PART}/image_url/detail", "medium", "low"),
    Pair(GPT, "openai.image-address", NOTE, SEEING, URL, PNG, f"data:image/png;base64,{PNG}"),
    Pair(GPT, "openai.image-type", NOTE, SEEING, URL, "data:image/svg+xml;base64,AA", "data:image/webp;base64,AA"),
    Pair(GPT, "openai.file-type", NOTE, chat(saying({"type": "file", "file": {"filename": "a"}})),
         f"{PART}/file/file_data", "data:text/csv;base64,AA", "data:application/pdf;base64,AA"),
    Pair(GPT_ITEMS, "openai.repeated-item", R, items(QUESTION, ANSWER, QUESTION, ANSWER), "/input/3/id", "msg_1",
         "msg_2"),
    Pair(GPT_ITEMS, "openai.item-id", R, REASONED, "/input/2/id", "msg_" + "a" * 61, "msg_" + "a" * 60),
    Pair(GPT_ITEMS, "openai.item-id", NOTE, REASONED, "/input/2/id", "item_1", "msg_1"),
    Pair(GPT_ITEMS, "openai.no-summary", R, REASONED, "/input/1/summary", None, []),
    Pair(GPT_ITEMS, "openai.reasoning-content", NOTE, REASONED, "/input/1/content", [{"type": "reasoning_text"}], []),
    Pair(GPT_ITEMS, "openai.reasoning-status", NOTE, REASONED, "/input/1/status", "completed"),
    Pair(GPT_ITEMS, "openai.incomplete-item", R, items(tools=[{"type": "code_interpreter"}]), "/tools/0/container",
         None, {"type": "auto"}),
    Pair(GPT_ITEMS, "openai.image-shape", R, items(saying({"type": "input_image"})), "/input/0/content/0/image_url",
         IMAGE["image_url"], "https://example.test/a"),
    Pair(GPT_ITEMS, "openai.two-histories", R, items(conversation="conv_1"), "/previous_response_id", "resp_1"),
    Pair(GPT_ITEMS, "openai.search-action", NOTE, items(QUESTION, {"type": "web_search_call", "id": "ws_1"}),
         "/input/1/action", {"type": "other"}, {"type": "search"}),
    Pair(GPT_ITEMS, "openai.unlisted-in-item", NOTE, CALLED, "/input/1/parsed_arguments", {"a": 1}),
    Pair("openai gpt-5-codex responses", "openai.codex-sampling", NOTE, items(), "/temperature", 0, 1),
    Pair(GPT, "openai.no-web-search", NOTE, chat(), "/web_search_options", {}),
    Pair("openai gpt-audio chat", "openai.audio-logprobs", R, chat(), "/logprobs", True, False),
    Pair(GPT_ITEMS, "openai.file-data", NOTE, items(saying({"type": "input_file", "filename": "a.pdf"})),
         "/input/0/content/0/file_data", "JVBERg==", "data:application/pdf;base64,JVBERg=="),
    Pair(GPT, "openai.file-in-result", R, chat(*a_round()), "/messages/2/content", [FILE], [TEXT]),

    Pair("openai gpt-4o chat", "openai.many-answers", NOTE, chat(), "/n", 129, 128),
    Pair("azure gpt-4o chat", "azure.long-description", NOTE, chat(**TOOLS), "/tools/0/function/description",
         "a" * 1025, "a" * 1024, api_version="2024-10-21"),
    Pair("azure gpt-4o chat", "request.unknown-field", NOTE, chat(), "/repetition_penalty", 1.1),
    Pair("azure gpt-4 chat", "azure.newer-field", NOTE, chat(), "/max_completion_tokens", 9, api_version="2024-02-01"),
    Pair("azure gpt-4 chat", "azure.newer-field", NOTE, chat(), "/tools", TOOLS["tools"], api_version="2023-05-15"),
    Pair("azure - chat", "azure.newer-model", NOTE, chat(), "/model", "o3", "gpt-4o", api_version="2024-10-21"),
    Pair("azure gpt-4o chat", "azure.file-part", NOTE, SEEING, PART, {"type": "file", "file": {"file_id": "f"}}, TEXT,
         f"{PART}/file"),
    Pair("azure gpt-4o chat", "azure.parts-with-data", NOTE, chat(data_sources=[{}]), "/messages/0/content", [TEXT],
         "Hi"),
    Pair("azure claude-sonnet-4-5 messages", "request.empty-turn", NOTE, messages(), "/messages/0/content", "", "Hi"),

    Pair(CLAUDE, "anthropic.output-ceiling", R, messages(), "/max_tokens", 64001, 64000),
    Pair("anthropic claude-opus-4-1", "anthropic.output-ceiling", R, messages(), "/max_tokens", 32001, 32000),
    Pair("anthropic claude-opus-4-6", "anthropic.output-ceiling", R, messages(), "/max_tokens", 128001, 128000),
    Pair(CLAUDE, "anthropic.top-k-while-thinking", R, messages(**BUDGET), "/top_k", 5),
    Pair(CLAUDE, "anthropic.top-p-while-thinking", R, messages(**BUDGET), "/top_p", 0.9, 0.95),
    Pair(CLAUDE, "anthropic.blank-stop", R, messages(stop_sequences=["a", ""]), "/stop_sequences/1", "\n", "\nUser:"),
    Pair(CLAUDE, "anthropic.clearing-no-thinking", R,
         messages(context_management={"edits": [{"type": "clear_thinking_20251015"}]}, betas=["context-management"]),
         "/thinking", None, BUDGET["thinking"], "/context_management/edits/0/type"),
    Pair("anthropic claude-3-5-haiku-latest", "anthropic.no-thinking", NOTE, messages(), "/thinking",
         BUDGET["thinking"], at="/thinking/type"),
    Pair("anthropic claude-opus-5", "anthropic.effort-without-thinking", NOTE,
         messages(thinking={"type": "disabled"}, output_config={}), "/output_config/effort", "max", "high"),
    Pair("anthropic claude-opus-5-5", "anthropic.old-computer-tool", NOTE, messages(tools=[{"name": "computer"}]),
         "/tools/0/type", "computer_20251124", "computer_toolset_20260801"),
    Pair(CLAUDE, "anthropic.model-spelling", NOTE, messages(), "/model", "claude-sonnet-4.5", "claude-sonnet-4-5"),
    Pair(CLAUDE, "anthropic.cache-order", R, messages(saying(TEXT | {"cache_control": HOUR}), system=[TEXT | CACHED]),
         "/system/0/cache_control/ttl", None, "1h", f"{PART}/cache_control/ttl"),
    Pair(CLAUDE, "anthropic.ends-in-thinking", NOTE,
         messages(QUESTION, {"role": "assistant", "content": [TEXT]}, QUESTION), "/messages/1/content/0", SIGNED, TEXT),
    Pair(CLAUDE, "anthropic.image-mislabelled", R, picture(), f"{PART}/source/media_type", "image/jpeg", "image/png"),
    Pair(CLAUDE, "anthropic.large-image", NOTE, picture(), f"{PART}/source/data", PNG.ljust(5 * 2**20 + 4, "A"), PNG),
    Pair(CLAUDE, "anthropic.not-base64", R, picture(), f"{PART}/source/data", f"data:image/png;base64,{PNG}", PNG),
    Pair(CLAUDE, "anthropic.document-type", R, picture("document"), f"{PART}/source/media_type", "text/csv",
         "application/pdf"),
    Pair(CLAUDE, "anthropic.incomplete", R, messages(**BUDGET), "/thinking/budget_tokens", None, 1024),
    Pair(CLAUDE, "anthropic.unlisted-value", NOTE, messages(), "/service_tier", "flex", "auto"),
    Pair(CLAUDE, "anthropic.unlisted-setting", NOTE, messages(metadata={"user_id": "a"}), "/metadata/session", "b"),
    Pair(CLAUDE, "anthropic.beta-field", NOTE, messages(), "/mcp_servers", [{"name": "a"}]),
    Pair(CLAUDE, "anthropic.blank-turn", R, messages(), "/messages/0/content", " \n", " a"),
    Pair(CLAUDE, "anthropic.block-role", NOTE, messages(), "/messages/0/content", [SIGNED, TEXT], [TEXT]),
    Pair(CLAUDE, "anthropic.long-call-name", R, CLAUDE_CALLED, "/messages/1/content/0/name", "a" * 201, "a" * 200),
    Pair(CLAUDE, "anthropic.server-call-id", NOTE,
         messages(QUESTION, {"role": "assistant", "content": [{"type": "server_tool_use"}]}, QUESTION),
         "/messages/1/content/0/id", "call_1", "srvtoolu_1"),
    Pair(CLAUDE, "anthropic.cached-inside-result", NOTE, CLAUDE_CALLED, "/messages/2/content/0/content",
         [TEXT | CACHED], [TEXT], "/messages/2/content/0/content/0/cache_control"),
    Pair(CLAUDE, "anthropic.all-deferred", R,
         messages(tools=[tool("messages", "a") | {"defer_loading": True}, tool("messages", "b")]),
         "/tools/1/defer_loading", True, None, "/tools/0/defer_loading"),
    Pair(CLAUDE, "anthropic.prefill-while-thinking", NOTE, messages(QUESTION, {"role": "assistant", "content": "{"}),
         "/thinking", BUDGET["thinking"], at="/messages/1"),

    Pair(GEMINI_3, "gemini.no-logprobs", NOTE, parts(), f"{CONFIG}/responseLogprobs", True, False),
    Pair(FLASH, "gemini.file-type", NOTE, parts(INLINE), "/contents/0/parts/0/inlineData/mimeType", "application/zip",
         "application/pdf"),
    Pair("gemini - chat", "gemini.chat-parameter", R, chat(), "/frequency_penalty", 0),
    Pair("gemini gemini-2.5-pro chat", "gemini.effort-none", NOTE, chat(), "/reasoning_effort", "none", "low"),
    Pair("gemini gemini-3.6-flash gemini", "gemini.function-role", NOTE, parts(), "/contents/0/role", "function",
         "user"),
    Pair(FLASH, "gemini.lone-answer", NOTE, parts(), "/contents/0/role", "model", "user", "/contents/0"),
    Pair(FLASH, "gemini.penalty", NOTE, parts(), f"{CONFIG}/presencePenalty", 0.5, 0),
    Pair("gemini gemini-2.0-flash chat", "gemini.no-thinking", NOTE, chat(), "/reasoning_effort", "low", "none"),
    Pair("gemini gemma-3-27b-it chat", "gemini.gemma", NOTE, chat(SYSTEM, QUESTION), "/messages/0/role", "system",
         "user"),
    Pair("gemini - chat", "gemini.model-spelling", NOTE, chat(), "/model", "gemini/gemini-2.5-pro", "gemini-2.5-pro"),
    Pair(GEMINI_3, "gemini.thinking-level", R, thinking(), f"{THINKING}/thinkingLevel", "MINIMAL", "MEDIUM"),
    Pair(FLASH, "gemini.budget-range", NOTE, thinking(), f"{THINKING}/thinkingBudget", 24577, -1),
    Pair(FLASH, "gemini.beside-cache", R, parts(cachedContent="cachedContents/a"), "/tools", [FUNCTIONS]),
    Pair(GEMINI_3, "gemini.forced-json", NOTE,
         parts(tools=[FUNCTIONS], toolConfig={"functionCallingConfig": {}}) | JSON_ANSWER,
         "/toolConfig/functionCallingConfig/mode", "ANY", "AUTO", f"{CONFIG}/responseMimeType"),
    Pair(FLASH, "gemini.json-with-built-in", NOTE, parts(tools=[{"googleSearch": {}}]), f"{CONFIG}/responseMimeType",
         "application/json"),
    Pair(GEMINI_3, "gemini.unannounced-built-in", NOTE, parts(tools=[FUNCTIONS, {"googleSearch": {}}], toolConfig={}),
         "/toolConfig/includeServerSideToolInvocations", None, True, "/tools/1/googleSearch"),
    Pair(FLASH, "gemini.search-retrieval", NOTE, parts(tools=[{}]), "/tools/0", {"google_search_retrieval": {}},
         {"google_search": {}}, "/tools/0/google_search_retrieval"),
    Pair(FLASH, "gemini.opening-call", NOTE, {}, "/contents", answered_by("a")["contents"][1:],
         answered_by("a")["contents"], "/contents/0"),
    Pair(FLASH, "gemini.incomplete", NOTE, parts(INLINE), "/contents/0/parts/0/inlineData/mimeType", None, "image/png"),
    Pair(FLASH, "gemini.not-base64", R, parts(INLINE), "/contents/0/parts/0/inlineData/data", "data:,AA", PNG),
    Pair(FLASH, "gemini.names-unforced", NOTE,
         parts(tools=[FUNCTIONS], toolConfig={"functionCallingConfig": {"allowedFunctionNames": ["a"]}}),
         "/toolConfig/functionCallingConfig/mode", "AUTO", "ANY",
         "/toolConfig/functionCallingConfig/allowedFunctionNames"),
    Pair(FLASH, "gemini.answer-type", NOTE, parts(), f"{CONFIG}/responseMimeType", "text/html", "text/plain"),
    Pair(FLASH, "gemini.unlisted-field", NOTE, thinking(include_thoughts=True), f"{THINKING}/budget", 5),
    Pair(FLASH, "gemini.foreign-part", R, parts(), "/contents/0/parts/0/type", "text"),
    Pair(FLASH, "gemini.empty-enum-value", R, parts(tools=[DECLARED]), f"{FIELDS}/a/enum", ["", "b"], ["a", "b"]),
    Pair(FLASH, "gemini.empty-property-name", NOTE, parts(tools=[DECLARED]), f"{FIELDS}/", STRING),
    Pair(FLASH, "duplicate-tool", R, parts(tools=[{"functionDeclarations": [{"name": "a"}, {}]}]),
         "/tools/0/functionDeclarations/1/name", "a", "b"),
    Pair("gemini - chat", "gemini.only-system", NOTE, chat(), "/messages", [SYSTEM], [SYSTEM, QUESTION]),

    Pair(VERTEX, "vertex.output-ceiling", R, parts(), f"{CONFIG}/maxOutputTokens", 65537, 65536),
    Pair("gemini gemini-2.5-flash gemini", "gemini.output-ceiling", NOTE, parts(), f"{CONFIG}/maxOutputTokens", 65537,
         65536),
    Pair(f"{VERTEX}-lite", "vertex.lite-ceiling", R, parts(), f"{CONFIG}/maxOutputTokens", 65536, 65535),
    Pair(VERTEX_CLAUDE, "vertex.anthropic-version", NOTE, messages(), "/anthropic_version", "2023-06-01",
         "vertex-2023-10-16"),
    Pair(VERTEX_CLAUDE, "vertex.prefill-space", R, messages(QUESTION, {"role": "assistant"}), "/messages/1/content",
         "It is ", "It is"),
    Pair(VERTEX_CLAUDE, "vertex.forcing-while-thinking", R, messages(**BUDGET, tools=[tool("messages", "a")]),
         "/tool_choice", {"type": "any"}, {"type": "auto"}),
    Pair(VERTEX_CLAUDE, "vertex.root-combinator", R, messages(tools=[tool("messages", "a")]),
         "/tools/0/input_schema/anyOf", [{"required": []}]),
    Pair(VERTEX, "vertex.no-role", NOTE, parts(), "/contents/0/role", None, "user"),
    Pair(VERTEX, "vertex.empty-text", NOTE, parts(), "/contents/0/parts/0/text", "", "Hi"),
    Pair(VERTEX, "vertex.no-file-type", NOTE, parts({"fileData": {"fileUri": "gs://a/b"}}),
         "/contents/0/parts/0/fileData/mimeType", None, "image/png"),
    Pair("vertex claude-sonnet-4-5 messages", "vertex.file-by-url", NOTE, picture(), f"{PART}/source/type", "url",
         "base64"),

    Pair("bedrock global.xai.grok-4.6", "bedrock.no-sampling", NOTE, converse(), "/inferenceConfig/temperature", 1),
    Pair("bedrock", "bedrock.model-spelling", NOTE, converse(), "/model", "claude-sonnet-4-6",
         "us.anthropic.claude-sonnet-4-6"),
    Pair("bedrock", "bedrock.claude-file", NOTE, blocks({}), "/messages/0/content/1", {"video": {"format": "mp4"}},
         {"text": "Hi"}, "/messages/0/content/1/video"),
    Pair(NOVA, "bedrock.output-ceiling", R, converse(), "/inferenceConfig/maxTokens", 10001, 10000),
    Pair("bedrock", "bedrock.call-name", R, answered_with(RESULT), "/messages/1/content/0/toolUse/name", "a.b", "a_b"),
    Pair(NOVA, "bedrock.unlisted-value", R, blocks({"image": BYTES}), "/messages/0/content/1/image/format", "jpg",
         "png"),
    Pair("bedrock", "bedrock.incomplete", R, blocks(document()), "/messages/0/content/1/document/name", None, "a"),
    Pair("bedrock", "bedrock.empty-value", R, blocks(system=[{}]), "/system/0/text", "", "Be brief."),
    Pair("bedrock", "bedrock.repeated-document", NOTE, blocks(document(), document()),
         "/messages/0/content/2/document/name", "a", "b"),
    Pair("bedrock", "bedrock.document-alone", NOTE, converse(), "/messages/0/content", [document()],
         [document(), {"text": "Hi"}]),
    Pair("bedrock qwen.qwen3-32b-v1:0", "bedrock.no-stop", NOTE, converse(), "/inferenceConfig/stopSequences", ["a"]),
    Pair(NOVA, "bedrock.no-schema-mode", NOTE, converse(), "/outputConfig", SCHEMA_MODE, at="/outputConfig/textFormat"),
    Pair("bedrock us.deepseek.r1-v1:0", "bedrock.no-tools", NOTE, converse(), "/toolConfig",
         {"tools": ANY_TOOL["tools"]}),
    Pair("bedrock amazon.titan-text-lite-v1", "bedrock.no-system", NOTE, converse(), "/system", [{"text": "Hi"}]),
    Pair("bedrock us.amazon.nova-micro-v1:0", "bedrock.text-only", NOTE, blocks({}), "/messages/0/content/1",
         {"image": BYTES}, {"text": "Hi"}, "/messages/0/content/1/image"),
    Pair("bedrock us.meta.llama4-scout", "bedrock.no-cache", NOTE, blocks({}), "/messages/0/content/1",
         {"cachePoint": {"type": "default"}}, {"text": "Hi"}, "/messages/0/content/1/cachePoint"),
    Pair("bedrock mistral.mistral-large-2402-v1:0", "bedrock.named-choice", NOTE, blocks(toolConfig=ANY_TOOL),
         "/toolConfig/toolChoice", {"tool": {"name": "a"}}, {"any": {}}),
    Pair("bedrock", "bedrock.thinking-room", NOTE, THINKING_BLOCKS, "/inferenceConfig/maxTokens", 1024, 1025),
    Pair("bedrock", "bedrock.thinking-range", NOTE, THINKING_BLOCKS, f"{MORE}/thinking/budget_tokens", 1023, 1024),
    Pair("bedrock", "anthropic.top-k-while-thinking", NOTE, THINKING_BLOCKS, f"{MORE}/top_k", 5),
    Pair("bedrock", "bedrock.foreign-setting", NOTE, THINKING_BLOCKS, f"{MORE}/reasoning_effort", "low"),
    Pair("bedrock", "bedrock.foreign-setting", NOTE, THINKING_BLOCKS, f"{MORE}/region_name", "eu-west-1"),
    Pair(NOVA, "bedrock.nova-setting", NOTE, converse(), MORE, {"top_k": 5}, {"inferenceConfig": {"topK": 5}},
         at=f"{MORE}/top_k"),
    Pair("bedrock", "bedrock.image-mislabelled", NOTE, blocks({"image": BYTES}), "/messages/0/content/1/image/format",
         "jpeg", "png"),
    Pair("bedrock - messages", "bedrock.invoke-field", NOTE,
         INVOKED | {"anthropic_version": "bedrock-2023-05-31"}, "/stream", True),
]
# fmt: on
