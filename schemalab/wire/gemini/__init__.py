"""Google's generateContent, on Google AI and Vertex."""

from schemalab.wire.address import Auth
from schemalab.wire.coherence import Coherence
from schemalab.wire.exporting import Exporting
from schemalab.wire.format import Format
from schemalab.wire.gemini import attachments, checks, reply, request
from schemalab.wire.gemini.address import GeminiModelList, GeminiRoute
from schemalab.wire.gemini.json_array import JsonArray
from schemalab.wire.gemini.layout import GeminiLayout
from schemalab.wire.gemini.names import both_spellings
from schemalab.wire.gemini.partial_args import PATH_STEP
from schemalab.wire.shapes import fields_of
from schemalab.wire.sse import ServerSentEvents

_HARMLESS = (
    "contents/role systemInstruction/role systemInstruction/parts/text tools/functionDeclarations toolConfig"
    + fields_of("contents/parts", "text thought thoughtSignature functionCall")
    + fields_of("contents/parts/functionResponse", "id name response")
    + fields_of("generationConfig", "temperature topP topK seed stopSequences presencePenalty frequencyPenalty")
    + fields_of("generationConfig", "responseMimeType responseSchema responseJsonSchema responseLogprobs logprobs")
    + fields_of("generationConfig", "responseFormat/text thinkingConfig")
)
_TEXT_ONLY = {f"{place}=TEXT" for place in both_spellings("generationConfig/responseModalities")}

FORMAT = Format(
    name="gemini",
    label="Gemini generateContent",
    route=GeminiRoute(
        "/models/{model}:generateContent",
        "/models/{model}:streamGenerateContent?alt=sse",
        "model",
        lookalikes=(":countTokens", "/cachedContents"),
    ),
    auth=Auth(
        ("x-goog-api-key",),
        bearer_note="The key is an access token, as from gcloud auth print-access-token. "
        "Request signing and service accounts are not offered.",
    ),
    model_list=GeminiModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    attaching=attachments.ATTACHING,
    layout=GeminiLayout,
    faults=checks.faults,
    groups=("generationConfig", "generation_config", "toolConfig", "tool_config"),
    coherence=Coherence(
        companions={
            "/generationConfig/responseSchema": "/generationConfig/responseMimeType",
            "/generationConfig/responseJsonSchema": "/generationConfig/responseMimeType",
        },
        signature_marks=("thoughtSignature", "thought_signature"),
    ),
    token_limits=both_spellings("generationConfig/maxOutputTokens"),
    choice_counts=both_spellings("generationConfig/candidateCount"),
    harmless_fields=frozenset(both_spellings(*_HARMLESS.split())) | _TEXT_ONLY,
    framings=(ServerSentEvents, JsonArray),
    assembler=reply.GeminiAssembler,
    stop_kinds=reply.STOP_KINDS,
    exporting=Exporting(constants={"path_step": PATH_STEP}),
)
