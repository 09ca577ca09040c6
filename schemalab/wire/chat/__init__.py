"""OpenAI's Chat Completions, which nearly every server speaks."""

from schemalab.wire.address import Auth, Route
from schemalab.wire.chat import reply, request
from schemalab.wire.format import Format
from schemalab.wire.listing import ModelList
from schemalab.wire.shapes import pointers
from schemalab.wire.sse import ServerSentEvents

FORMAT = Format(
    name="chat",
    label="OpenAI Chat Completions",
    route=Route("/chat/completions"),
    auth=Auth(),
    model_list=ModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    token_limits=("/max_tokens", "/max_completion_tokens"),
    choice_counts=("/n",),
    harmless_fields=pointers(
        "model messages response_format tools tool_choice parallel_tool_calls stream stream_options temperature top_p "
        "top_k min_p seed stop presence_penalty frequency_penalty logprobs top_logprobs reasoning_effort verbosity"
    ),
    framings=(ServerSentEvents,),
    assembler=reply.ChatAssembler,
    stop_kinds=reply.STOP_KINDS,
)
