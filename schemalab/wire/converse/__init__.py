"""Amazon Bedrock's Converse."""

from schemalab.wire.address import Auth
from schemalab.wire.coherence import Coherence
from schemalab.wire.converse import attachments, checks, reply, request, rewording
from schemalab.wire.converse.address import ConverseModelList, ConverseRoute
from schemalab.wire.converse.eventstream import EventStream
from schemalab.wire.converse.layout import ConverseLayout
from schemalab.wire.exporting import Exporting
from schemalab.wire.format import Format
from schemalab.wire.shapes import fields_of, pointers

FORMAT = Format(
    name="converse",
    label="Bedrock Converse",
    route=ConverseRoute("/model/{model}/converse", "/model/{model}/converse-stream", "modelId"),
    auth=Auth(
        bearer_note="The key is a Bedrock API key, sent as a bearer token. Request signing (SigV4) is not offered."
    ),
    model_list=ConverseModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    attaching=attachments.ATTACHING,
    reword=rewording.reword,
    layout=ConverseLayout,
    faults=checks.faults,
    groups=("inferenceConfig", "outputConfig"),
    coherence=Coherence(
        signature_marks=("reasoningContent",),
        calls_need_tools=True,
        thinking_budget="/additionalModelRequestFields/thinking/budget_tokens",
    ),
    token_limits=("/inferenceConfig/maxTokens",),
    harmless_fields=pointers(
        "system/text messages/role toolConfig/tools/toolSpec toolConfig/toolChoice outputConfig"
        + fields_of("inferenceConfig", "temperature topP stopSequences")
        + fields_of("messages/content", "text toolUse reasoningContent")
        + fields_of("messages/content/toolResult", "toolUseId status content/text content/json")
    ),
    framings=(EventStream,),
    assembler=reply.ConverseAssembler,
    stop_kinds=reply.STOP_KINDS,
    exporting=Exporting(events="converse/eventstream", event_modules=("struct", "zlib")),
)
