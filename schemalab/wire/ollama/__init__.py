"""Ollama's own /api/chat."""

from schemalab.wire.address import Auth
from schemalab.wire.coherence import Coherence
from schemalab.wire.exporting import Exporting
from schemalab.wire.format import Format
from schemalab.wire.ollama import attachments, checks, reply, request
from schemalab.wire.ollama.address import OllamaModelList, OllamaRoute
from schemalab.wire.ollama.json_lines import JsonLines
from schemalab.wire.ollama.layout import OllamaLayout
from schemalab.wire.shapes import fields_of, pointers

FORMAT = Format(
    name="ollama",
    label="Ollama chat",
    route=OllamaRoute("/api/chat"),
    auth=Auth(),
    model_list=OllamaModelList(),
    resemblance=request.resemblance,
    read=request.read,
    write=request.write,
    attaching=attachments.ATTACHING,
    layout=OllamaLayout,
    faults=checks.faults,
    groups=("options",),
    streams_by_default=True,
    coherence=Coherence(),
    token_limits=("/options/num_predict",),
    harmless_fields=pointers(
        "model format tools stream think logprobs top_logprobs"
        + fields_of("messages", "role content thinking tool_calls tool_name tool_call_id")
        + fields_of("options", "temperature top_p top_k min_p seed stop")
        + fields_of("options", "repeat_penalty presence_penalty frequency_penalty")
    ),
    framings=(JsonLines,),
    assembler=reply.OllamaAssembler,
    stop_kinds=reply.STOP_KINDS,
    exporting=Exporting(events="ollama/json_lines"),
)
