"""OpenAI's Responses."""

from schemalab.wire.address import Auth, Route
from schemalab.wire.format import Format
from schemalab.wire.listing import ModelList
from schemalab.wire.responses import reply, request
from schemalab.wire.shapes import pointers
from schemalab.wire.sse import ServerSentEvents

FORMAT = Format(
    name="responses",
    label="OpenAI Responses",
    route=Route("/responses"),
    auth=Auth(),
    model_list=ModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    token_limits=("/max_output_tokens",),
    harmless_fields=pointers(
        "model instructions input text tools tool_choice parallel_tool_calls stream temperature top_p top_logprobs "
        "reasoning/effort reasoning/summary include store"
    ),
    framings=(ServerSentEvents,),
    assembler=reply.ResponsesAssembler,
    stop_kinds=reply.STOP_KINDS,
)
