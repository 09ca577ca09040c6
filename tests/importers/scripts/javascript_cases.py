"""Scripts in the manner of the providers' quick starts. URL stands for a server of the test's own."""

OPENAI = 'import OpenAI from "openai";\nconst client = new OpenAI({ baseURL: "URL/v1", apiKey: "test" });\n'
ANTHROPIC = """import Anthropic from "@anthropic-ai/sdk";
const client = new Anthropic({ baseURL: "URL", apiKey: "test" });
"""
GENAI = """import { GoogleGenAI, Type, FunctionCallingConfigMode } from "@google/genai";
const ai = new GoogleGenAI({ apiKey: "test", httpOptions: { baseUrl: "URL" } });
"""
ZOD = """import { z } from "zod";
const Step = z.object({ text: z.string().max(80).describe("What is done"), minutes: z.number().nullable() });
const Recipe = z.object({ name: z.string(), kind: z.enum(["sweet", "savoury"]), steps: z.array(Step) });
"""
HI = '[{ role: "user", content: "Hi" }]'
PARAMETERS = '{ type: "object", properties: { city: { type: "string", maxLength: 9 } }, required: ["city"] }'

CASES = {
    "openai literals and names": OPENAI
    + f"""
enum Model {{ Small = "gpt-4o-mini" }}
const city = 'Oslo', functions = [{{ name: "weather", parameters: {PARAMETERS} }}] as const;
const messages: OpenAI.ChatCompletionMessageParam[] = [{{ role: "system", content: ` Be\\tbrief. `.trim() }}];
const common = {{ temperature: 1.0, seed: undefined, "max_tokens": 2 * 512 }};
await main({{ question: `Weather in ${{city}}?` }});
async function main({{ question, model = Model.Small }}: any): Promise<void> {{
  messages.push({{ role: "user", content: question + "!" }});
  for (const content of ["one", "two"]) messages.push({{ role: "user", content }});
  const tools = functions.map((each) => ({{ type: "function" as const, function: each }}));
  try {{
    await client.chat.completions.create(
      {{ model, messages, ...common, ...(tools.length ? {{ tools }} : {{}}) }},
      {{ headers: {{ "OpenAI-Beta": "x=1" }} }},
    );
  }} catch (error) {{ console.log("refused"); }}
}}
""",
    "openai in a class": """
import { OpenAI } from "openai";
class Bot {
  private turns = [{ role: "system", content: JSON.stringify({ a: [1] }) }];
  constructor(model) { this.client = new OpenAI({ baseURL: "URL/v1", apiKey: "test" }); this.model = model ?? "m"; }
  async ask(content) {
    const input = [...this.turns, { role: "user", content }];
    return this.client.responses.stream({ model: this.model, input }).done();
  }
}
await new Bot().ask("Hello");
""",
    "openai zod": OPENAI
    + ZOD
    + f"""
import {{ zodResponseFormat, zodFunction }} from "openai/helpers/zod";
await client.chat.completions.parse({{
  model: "m", messages: {HI}, response_format: zodResponseFormat(Recipe, "recipe"),
  tools: [zodFunction({{ name: "step", description: "A step", parameters: Step }})],
}});
""",
    "responses zod": OPENAI
    + ZOD
    + """
import { zodTextFormat, zodResponsesFunction } from "openai/helpers/zod";
await client.responses.parse({
  model: "m", input: "Hi", text: { format: zodTextFormat(z.object({ all: z.array(Recipe) }), "all") },
  tools: [zodResponsesFunction({ name: "step", parameters: Step })],
});
""",
    "azure": f"""
import {{ AzureOpenAI }} from "openai";
const options = {{ endpoint: "URL", apiKey: "test", deployment: "my-gpt", apiVersion: "2024-10-21" }};
await new AzureOpenAI(options).chat.completions.create({{ model: "gpt-4o", messages: {HI} }});
""",
    "anthropic": ANTHROPIC
    + f"""
const tools: Anthropic.Tool[] = [{{ name: "weather", input_schema: {PARAMETERS} }}];
await client.messages.stream({{ model: "m", max_tokens: 9, messages: {HI}, tools }}).finalMessage();
""",
    "anthropic zod": ANTHROPIC
    + ZOD
    + f"""
import {{ zodOutputFormat }} from "@anthropic-ai/sdk/helpers/zod";
const format = zodOutputFormat(Recipe);
await client.messages.parse({{ model: "m", max_tokens: 9, messages: {HI}, output_config: {{ format }} }});
""",
    "anthropic beta": ANTHROPIC
    + ZOD
    + f"""
import {{ betaZodTool }} from "@anthropic-ai/sdk/helpers/beta/zod";
const step = betaZodTool({{ name: "step", inputSchema: Step, description: "A step", run: async () => "done" }});
await client.beta.messages.toolRunner({{ model: "m", max_tokens: 9, betas: ["a"], messages: {HI}, tools: [step] }});
""",
    "genai text": GENAI + 'await ai.models.generateContent({ model: "gemini-2.5-flash", contents: "Hi" });',
    "genai schema": GENAI
    + """
const responseSchema = {
  type: Type.ARRAY,
  items: { type: "object", additionalProperties: false, properties: { a: { type: ["string", "null"] } } },
};
await ai.models.generateContentStream({
  model: "g", contents: ["One", { text: "Two" }],
  config: { responseMimeType: "application/json", responseSchema, systemInstruction: "Be brief." },
});
""",
    "genai zod": GENAI
    + ZOD
    + """
const config = { responseSchema: z.toJSONSchema(Recipe) };
await ai.models.generateContent({ model: "g", contents: "Hi", config });
""",
    "genai chat": GENAI
    + f"""
const chat = ai.chats.create({{
  model: "g",
  history: [{{ role: "user", parts: [{{ text: "Hi" }}] }}, {{ role: "model", parts: [{{ text: "Yes?" }}] }}],
  config: {{
    tools: [{{ functionDeclarations: [{{ name: "weather", parameters: {PARAMETERS} }}] }}],
    toolConfig: {{ functionCallingConfig: {{ mode: FunctionCallingConfigMode.ANY }} }},
  }},
}});
await chat.sendMessage({{ message: "Weather?" }});
""",
    "ollama": ZOD
    + f"""
import {{ Ollama }} from "ollama";
await new Ollama({{ host: "URL" }}).chat({{ model: "qwen3", messages: {HI}, format: z.toJSONSchema(Recipe) }});
""",
}
