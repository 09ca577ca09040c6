"""OpenAI's Chat Completions, which nearly every server speaks."""

from schemalab.wire.address import Auth
from schemalab.wire.chat import attachments, checks, reply, request, rewording
from schemalab.wire.chat.address import ChatRoute
from schemalab.wire.chat.layout import ChatLayout
from schemalab.wire.coherence import Coherence
from schemalab.wire.exporting import Exporting, Sdk
from schemalab.wire.format import Format
from schemalab.wire.listing import ModelList
from schemalab.wire.shapes import fields_of, pointers
from schemalab.wire.sse import ServerSentEvents

FORMAT = Format(
    name="chat",
    label="OpenAI Chat Completions",
    route=ChatRoute("/chat/completions"),
    auth=Auth(),
    model_list=ModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    attaching=attachments.ATTACHING,
    reword=rewording.reword,
    layout=ChatLayout,
    faults=checks.faults,
    parallel_switch=lambda allowed: {"parallel_tool_calls": allowed},
    coherence=Coherence(
        companions={"/stream_options": "/stream", "/parallel_tool_calls": "/tools"},
        signature_marks=("extra_content", "thinking"),
    ),
    token_limits=("/max_tokens", "/max_completion_tokens"),
    optional_token_limits=("/max_completion_tokens",),
    choice_counts=("/n",),
    harmless_fields=pointers(
        "model response_format tool_choice parallel_tool_calls stream stream_options temperature top_p top_k min_p "
        "seed stop presence_penalty frequency_penalty logprobs top_logprobs reasoning_effort verbosity "
        "reasoning/effort random_seed store service_tier=auto service_tier=default"
        + fields_of("tools", "type=function function")
        + fields_of("messages", "role name tool_calls tool_call_id refusal annotations reasoning reasoning_content")
        + fields_of("messages", "reasoning_details thinking_blocks extra_content thought_signature")
        + fields_of("messages", "provider_specific_fields")
        + fields_of("messages/content", "type text refusal thinking signature closed")
    ),
    framings=(ServerSentEvents,),
    assembler=reply.ChatAssembler,
    stop_kinds=reply.STOP_KINDS,
    exporting=Exporting(
        sdk=Sdk(
            package="openai",
            client="OpenAI",
            method="chat.completions",
            required_fields="model messages",
            optional_fields="response_format temperature max_tokens max_completion_tokens "
            "tools tool_choice stream stream_options",
            key_header="authorization",
        ),
        constants={"reasoning_fields": reply.REASONING_FIELDS, "signature_fields": reply.SIGNATURE_FIELDS},
    ),
)
