"""OpenAI's Responses."""

from schemalab.wire.address import Auth, Route
from schemalab.wire.coherence import Coherence
from schemalab.wire.exporting import Exporting, Sdk
from schemalab.wire.format import Format
from schemalab.wire.listing import ModelList
from schemalab.wire.responses import attachments, checks, reply, request
from schemalab.wire.responses.layout import ResponsesLayout
from schemalab.wire.shapes import fields_of, pointers
from schemalab.wire.sse import ServerSentEvents

_LOOKALIKES = ("/embeddings", "/embed", "/moderations", "/audio/speech", "/input_tokens", "/compact", "/interactions")

FORMAT = Format(
    name="responses",
    label="OpenAI Responses",
    route=Route("/responses", lookalikes=_LOOKALIKES),
    auth=Auth(),
    model_list=ModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    attaching=attachments.ATTACHING,
    groups=("text",),
    earlier_reply_field="previous_response_id",
    layout=ResponsesLayout,
    faults=checks.faults,
    parallel_switch=lambda allowed: {"parallel_tool_calls": allowed},
    coherence=Coherence(
        companions={"/stream_options": "/stream", "/parallel_tool_calls": "/tools"},
        signature_marks=("reasoning",),
    ),
    token_limits=("/max_output_tokens",),
    harmless_fields=pointers(
        "model instructions text tool_choice parallel_tool_calls stream temperature top_p top_logprobs "
        "reasoning/effort reasoning/summary include store service_tier=auto service_tier=default"
        + fields_of("tools", "type=function name description parameters strict")
        + fields_of("input", "type=message type=function_call type=function_call_output type=reasoning")
        + fields_of("input", "id role status phase name call_id arguments summary encrypted_content signature format")
        + fields_of("input/content", "type text refusal annotations logprobs")
        + fields_of("input/output", "type text")
    ),
    implied_fields=request.implied_fields,
    framings=(ServerSentEvents,),
    assembler=reply.ResponsesAssembler,
    stop_kinds=reply.STOP_KINDS,
    exporting=Exporting(
        sdk=Sdk(
            package="openai",
            client="OpenAI",
            method="responses",
            optional_fields="model input instructions text temperature max_output_tokens store include "
            "tools tool_choice stream",
            key_header="authorization",
        ),
    ),
)
