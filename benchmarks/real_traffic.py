"""How right the doctor is about requests whose real verdicts are known.

Run from the project's folder: python -m benchmarks.real_traffic [--misses]
Each measure is one function that gives a `Row`. The tests hold the counts, and docs/benchmarks.md gives them.
"""

import json
import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import schemalab
from benchmarks.refusal_labels import is_right
from schemalab import wire
from schemalab.client.batch import Batch
from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.doctor.finding import Finding
from schemalab.doctor.request import Explanation, explain, target_for
from schemalab.importers.request_file import read_request_file
from schemalab.render import MOST_REQUESTS, render_prompt, schemas_in
from schemalab.text import pointer
from tests.shared_data import json_lines

Sample = dict[str, Any]


@dataclass(frozen=True)
class Row:
    measure: str
    total: int
    misses: list[str]  # a line for each sample that the doctor got wrong

    @property
    def right(self) -> int:
        return self.total - len(self.misses)


def as_curl(sample: Sample) -> str:
    """As its sender would paste it: with the address and the beta header, and no word on the provider."""
    beta = ["-H", f"anthropic-beta: {sample['beta']}"] if sample.get("beta") else []
    return shlex.join(["curl", sample["url"], *beta, "-d", json.dumps(sample["request"], indent=1)])


def explained(sample: Sample, error: str = "") -> Explanation:
    request = read_request_file(as_curl(sample))
    return explain(request, target_for(request, error), error)


def rejections(sample: Sample) -> list[Finding]:
    return [finding for finding in explained(sample).findings if finding.effect == "rejected"]


def recorded(*, accepted: bool) -> list[Sample]:
    return [each for each in json_lines("recorded/requests.jsonl") if (each["status"] == 200) == accepted]


def accepted_requests() -> Row:
    samples = recorded(accepted=True)
    alarms = ((sample, rejections(sample)) for sample in samples)
    misses = [f"{sample['id']}: {found[0].rule} at {found[0].pointer}" for sample, found in alarms if found]
    return Row("accepted requests that are not called rejected", len(samples), misses)


def refusals_foreseen() -> Row:
    """Many cannot be: an unknown model, a file that the server could not fetch, a prompt too long."""
    samples = recorded(accepted=False)
    misses = [f"{sample['id']}: {sample['model']}" for sample in samples if not rejections(sample)]
    return Row("refused requests that are called rejected with no error given", len(samples), misses)


def locates(explanation: Explanation, culprit: str) -> bool:
    """Whether the first finding is at the culprit or inside it."""
    return any(pointer.is_within(first.pointer, culprit) for first in explanation.findings[:1])


def reports_without_error() -> Row:
    samples = json_lines("reports.jsonl")
    misses = [sample["id"] for sample in samples if not locates(explained(sample), sample["culprit"])]
    return Row("public reports located with no error given", len(samples), misses)


def rendered_by_ollama(schemas: list[Any]) -> list[Any]:
    """As the tools of one request. Ollama renders them even where they overflow its context."""
    tools = [
        {"type": "function", "function": {"name": f"t{number}", "parameters": schema}}
        for number, schema in enumerate(schemas)
    ]
    body = {"model": "smollm2-360m", "messages": [{"role": "user", "content": "Hi"}], "tools": tools}
    client = Client(Connection("Ollama", "ollama", os.environ["SCHEMALAB_REAL_OLLAMA"] + "/v1"))
    return list(schemas_in(render_prompt(client, wire.Request("chat", body), Batch(MOST_REQUESTS))).values())


def tools_as_ollama_renders_them() -> Row:
    measure = "tools whose received schema is what Ollama renders"
    if not os.environ.get("SCHEMALAB_REAL_OLLAMA"):
        return Row(f"{measure} (not measured: set SCHEMALAB_REAL_OLLAMA)", 0, [])
    samples = json_lines("tools.jsonl")
    schemas = [sample["tool"]["inputSchema"] for sample in samples]
    misses = [
        sample["id"]
        for sample, schema, rendered in zip(samples, schemas, rendered_by_ollama(schemas), strict=True)
        if schemalab.check(schema, "ollama", role="tool").received != rendered
    ]
    return Row(measure, len(samples), misses)


def refusals_explained() -> Row:
    samples, misses = recorded(accepted=False), []
    for sample in samples:
        found = explained(sample, sample["error"])
        if not (found.recognised and is_right(found.findings[0], sample["request"], sample["error"])):
            misses.append(f"{sample['id']}: {found.error_message[:100]}")
    return Row("refused requests that are explained, with their errors", len(samples), misses)


def reports_with_log() -> Row:
    samples = json_lines("reports.jsonl")
    misses = [sample["id"] for sample in samples if not locates(explained(sample, sample["paste"]), sample["culprit"])]
    return Row("public reports located from the pasted log", len(samples), misses)


MEASURES: list[Callable[[], Row]] = [
    accepted_requests,
    refusals_foreseen,
    reports_without_error,
    tools_as_ollama_renders_them,
    refusals_explained,
    reports_with_log,
]


def main() -> None:
    for measure in MEASURES:
        row = measure()
        print(f"{row.right:5} of {row.total:5}  {row.measure}")
        for miss in row.misses if "--misses" in sys.argv else ():
            print(f"{'':16}{miss}")


if __name__ == "__main__":
    main()
