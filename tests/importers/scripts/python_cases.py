"""Scripts in the manner of the providers' quick starts. URL stands for a server of the test's own."""

OPENAI = 'from openai import OpenAI\nclient = OpenAI(base_url="URL/v1", api_key="test")\n'
ANTHROPIC = 'import anthropic\nclient = anthropic.Anthropic(base_url="URL", api_key="test")\n'
GENAI = """from google import genai
from google.genai import types
client = genai.Client(api_key="test", http_options=types.HttpOptions(base_url="URL"))
"""
OLLAMA = 'import ollama\nclient = ollama.Client(host="URL")\n'
MODELS = '''
import enum
from typing import Literal, Optional
from pydantic import BaseModel, Field
class Step(BaseModel):
    text: str = Field(description="What is done", max_length=80)
    minutes: Optional[int] = None
class Recipe(BaseModel):
    """A dish."""
    name: str
    kind: Literal["sweet", "savoury"]
    steps: list[Step]
'''
WEATHER = '''
def get_weather(city: str, days: int = 1, unit: str | None = None) -> str:
    """Get the weather.

    Args:
        city: Such as Oslo
        days: How far ahead
    """
    return "sunny"
'''
HI = '[{"role": "user", "content": "Hi"}]'
PARAMETERS = '{"type": "object", "properties": {"city": {"type": "string", "maxLength": 9}}, "required": ["city"]}'

CASES = {
    "openai literals and names": OPENAI
    + f"""
import json, textwrap
from openai import NOT_GIVEN
MODEL, CITY = "gpt-4o", "Oslo"
functions = [dict(name="weather", parameters={PARAMETERS})]
messages = [{{"role": "system", "content": textwrap.dedent('''
    Be brief.
''').strip()}}]
messages.append({{"role": "user", "content": f"Weather in {{CITY}}, " + "{{n}} days?".format(n=2)}})
messages += [{{"role": "assistant", "content": json.dumps({{"a": [1]}})}}]
for word in ("one", "two"):
    messages.append(dict(role="user", content=word))
common = {{"temperature": 0.5, "seed": NOT_GIVEN, "stop": None}}
common["max_tokens"] = 2 * 512
if MODEL == "o3":
    del common["temperature"]
client.chat.completions.create(
    model=MODEL, messages=[*messages], tools=[{{"type": "function", "function": each}} for each in functions],
    extra_body={{"top_k": 4}}, extra_headers={{"OpenAI-Beta": "x=1"}}, timeout=30, **common,
)
""",
    "openai in a class": """
import asyncio, openai
class Bot:
    SYSTEM = "Be kind."
    def __init__(self, model="gpt-4o-mini"):
        self.client = openai.AsyncOpenAI(base_url="URL/v1", api_key="test")
        self.model, self.turns = model, [{"role": "system", "content": self.SYSTEM}]
    async def ask(self, text, tools=None, **more):
        self.turns.append({"role": "user", "content": text})
        options = {"model": self.model, "messages": self.turns, **more}
        if tools is not None:
            options["tools"] = tools
        try:
            return await self.client.chat.completions.with_raw_response.create(**options)
        finally:
            pass
async def main():
    await Bot().ask("Hello", top_p=0.1)
asyncio.run(main())
""",
    "openai typed dicts": OPENAI
    + """
from openai.types.chat import ChatCompletionUserMessageParam
client.chat.completions.create(model="m", messages=[ChatCompletionUserMessageParam(role="user", content="Hi")])
""",
    "openai parse": OPENAI
    + MODELS
    + f'client.chat.completions.parse(model="m", messages={HI}, response_format=Recipe)',
    "openai stream": OPENAI
    + MODELS
    + f"""
import openai
with client.chat.completions.stream(model="m", messages={HI}, tools=[openai.pydantic_function_tool(Recipe)]) as events:
    pass
""",
    "openai own schema": OPENAI
    + MODELS
    + f"""
schema = Recipe.model_json_schema()
schema["additionalProperties"] = False
client.chat.completions.create(
    model="m", messages={HI},
    response_format={{"type": "json_schema", "json_schema": {{"name": "r", "schema": schema}}}}
)
""",
    "responses parse": OPENAI
    + MODELS
    + """
from openai import pydantic_function_tool
client.responses.parse(
    model="m", input="Hi", text_format=Recipe, text={"verbosity": "low"}, tools=[pydantic_function_tool(Step)]
)
""",
    "responses stream": OPENAI + MODELS + 'with client.responses.stream(model="m", input="Hi", text_format=Step): pass',
    "azure": f"""
from openai import AzureOpenAI
client = AzureOpenAI(azure_endpoint="URL/", api_key="test", api_version="2024-10-21")
client.chat.completions.create(model="my-gpt", messages={HI})
""",
    "azure responses": """
from openai import AzureOpenAI
client = AzureOpenAI(azure_endpoint="URL", api_key="test", api_version="2025-04-01-preview")
client.responses.create(model="d", input="Hi")
""",
    "anthropic": ANTHROPIC
    + f"""
tools = [{{"name": "weather", "input_schema": {PARAMETERS}}}]
with client.messages.stream(model="m", max_tokens=9, system="Be brief.", messages={HI}, tools=tools) as stream:
    pass
""",
    "anthropic parse": ANTHROPIC
    + MODELS
    + f'client.beta.messages.parse(model="m", max_tokens=9, betas=["a", "b"], messages={HI}, output_format=Recipe)',
    "anthropic transform": ANTHROPIC
    + f"""
schema = anthropic.transform_schema({PARAMETERS})
client.messages.create(
    model="m", max_tokens=9, messages={HI}, output_config={{"format": {{"type": "json_schema", "schema": schema}}}}
)
""",
    "anthropic runner": ANTHROPIC
    + WEATHER.replace("def ", "@anthropic.beta_tool\ndef ")
    + f'list(client.beta.messages.tool_runner(model="m", max_tokens=9, tools=[get_weather], messages={HI}))',
    "bedrock": f"""
from anthropic import AnthropicBedrock
client = AnthropicBedrock(base_url="URL", api_key="test", aws_region="us-east-1")
client.beta.messages.create(model="anthropic.claude-x", max_tokens=9, messages={HI}, betas=["a"], stream=True)
""",
    "vertex": f"""
from anthropic import AnthropicVertex
client = AnthropicVertex(base_url="URL/v1", region="us-east5", project_id="p", access_token="test")
client.messages.create(model="claude-x", max_tokens=9, messages={HI})
""",
    "genai text": GENAI + 'client.models.generate_content(model="gemini-2.5-flash", contents="Hi")',
    "genai class": GENAI
    + MODELS
    + """
client.models.generate_content(
    model="models/gemini-2.5-flash", contents=["One", "Two"],
    config={"response_mime_type": "application/json", "response_schema": list[Recipe],
        "system_instruction": "Be brief."},
)
""",
    "genai json schema": GENAI
    + MODELS
    + """
config = types.GenerateContentConfig(
    response_json_schema=Recipe.model_json_schema(), max_output_tokens=9,
    thinking_config=types.ThinkingConfig(thinking_budget=0),
    safety_settings=[types.SafetySetting(category=types.HarmCategory.HARM_CATEGORY_HARASSMENT, threshold="BLOCK_NONE")],
)
list(client.models.generate_content_stream(model="g", contents="Hi", config=config))
""",
    "genai written schema": GENAI
    + """
schema = types.Schema(
    type=types.Type.OBJECT, required=["a"],
    properties={"a": types.Schema(type="STRING", max_length=3), "b": {"type": "array", "items": {"type": "integer"}}},
)
client.models.generate_content(model="g", contents="Hi", config=types.GenerateContentConfig(response_schema=schema))
""",
    "genai tools": GENAI
    + f"""
tool = types.Tool(function_declarations=[{{"name": "weather", "parameters": {PARAMETERS}}}])
contents = [types.Content(role="user", parts=[types.Part.from_text(text="Hi")])]
call = {{"name": "weather", "args": {{"the_city": "Oslo"}}}}
contents.append({{"role": "model", "parts": [{{"function_call": call}}]}})
contents.append(types.Part.from_function_response(name="weather", response={{"is_warm": True}}))
calling = types.FunctionCallingConfig(mode="ANY", allowed_function_names=["weather"])
config = types.GenerateContentConfig(
    tools=[tool, types.Tool(google_search=types.GoogleSearch())],
    tool_config=types.ToolConfig(function_calling_config=calling),
    automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
)
client.models.generate_content(model="g", contents=contents, config=config)
""",
    "genai chat": GENAI
    + WEATHER
    + 'client.chats.create(model="g", config={"tools": [get_weather]}).send_message("Hi")',
    "genai bare chat": GENAI + 'chat = client.chats.create(model="g")\nchat.send_message("Hi")',
    "ollama format": OLLAMA
    + MODELS
    + f'client.chat("llama3.2", {HI}, format=Recipe.model_json_schema(), options={{"temperature": 0}}, think=None)',
    "ollama tools": OLLAMA
    + WEATHER
    + f"""
written = {{"type": "function", "function": {{"name": "w", "strict": True, "parameters": {PARAMETERS}}}}}
messages = [
    ollama.Message(role="user", content="Hi"),
    {{"role": "assistant", "content": "",
        "tool_calls": [{{"id": "1", "function": {{"name": "w", "arguments": {{}}}}}}]}},
    {{"role": "tool", "content": "warm", "tool_call_id": "1", "tool_name": "w"}},
]
list(client.chat(model="qwen3", messages=messages, tools=[get_weather, written], stream=True))
""",
}
