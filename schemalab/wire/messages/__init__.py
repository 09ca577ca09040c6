"""Anthropic's Messages."""

from schemalab.wire.address import Auth, Route
from schemalab.wire.coherence import Coherence
from schemalab.wire.exporting import Exporting, Sdk
from schemalab.wire.format import Format
from schemalab.wire.listing import ModelList
from schemalab.wire.messages import attachments, checks, reply, request, rewording
from schemalab.wire.messages.layout import MessagesLayout
from schemalab.wire.shapes import fields_of, pointers
from schemalab.wire.sse import ServerSentEvents

FORMAT = Format(
    name="messages",
    label="Anthropic Messages",
    route=Route("/messages", lookalikes=("/count_tokens",)),
    # Compatible servers differ in which of the two headers they read.
    auth=Auth(("x-api-key", "authorization"), (("anthropic-version", "2023-06-01"),)),
    model_list=ModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    attaching=attachments.ATTACHING,
    reword=rewording.reword,
    groups=("output_config",),
    layout=MessagesLayout,
    faults=checks.faults,
    parallel_switch=lambda allowed: {"tool_choice": {"type": "auto", "disable_parallel_tool_use": not allowed}},
    coherence=Coherence(signature_marks=("thinking", "redacted_thinking")),
    token_limits=("/max_tokens",),
    harmless_fields=pointers(
        "model output_config/format output_config/effort output_format tool_choice stream temperature top_p top_k "
        "stop_sequences thinking system/type system/text messages/role"
        + fields_of("tools", "type=custom name description input_schema strict")
        + fields_of("messages/content", "type text citations thinking signature data")
        + fields_of("messages/content", "id name input caller tool_use_id is_error content/type content/text")
    ),
    framings=(ServerSentEvents,),
    assembler=reply.MessagesAssembler,
    stop_kinds=reply.STOP_KINDS,
    exporting=Exporting(
        sdk=Sdk(
            package="anthropic",
            client="Anthropic",
            method="messages",
            required_fields="model messages max_tokens",
            optional_fields="system tools tool_choice stream",
            own_path="/v1",
        ),
    ),
)
