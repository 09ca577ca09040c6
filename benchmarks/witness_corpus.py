"""For how many real schemas that lose a constraint do we find a witness?

    python benchmarks/witness_corpus.py [--every N] [--misses]

Which schemas lose one is decided here from the contract's keyword lists, with no help from the doctor or the search.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from schemalab import providers
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.received import receive
from schemalab.doctor.witness import add_witnesses
from schemalab.schema.refs import References
from schemalab.schema.validation import SchemaError, Validator
from schemalab.schema.walk import DEFINITIONS, children, declared_types
from schemalab.text.document import Document

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# Constraints that both rewrites remove, by the type that they apply to.
BOTH = {
    "object": "additionalProperties unevaluatedProperties patternProperties propertyNames dependentRequired "
    "dependentSchemas dependencies",
    "array": "uniqueItems contains",
    "number": "multipleOf exclusiveMinimum exclusiveMaximum",
    None: "const not if",
}
OUTPUT_ONLY = {"object": "minProperties maxProperties", "array": "prefixItems unevaluatedItems"}
CHECKED_FORMATS = "time duration email hostname ipv4 ipv6 uri uri-reference iri uuid uri-template json-pointer regex"
MERGED = (
    "type format enum items properties required minItems maxItems minimum maximum minLength maxLength pattern anyOf"
)


def reachable(references):
    seen, pending = set(), [("", references.root)]
    while pending:
        place, node = pending.pop()
        if place not in seen and isinstance(node, dict):
            seen.add(place)
            yield place, node
            pending += [(below, sub) for keyword, below, sub in children(node, place) if keyword not in DEFINITIONS]
            pending += filter(None, [references.resolve(node.get("$ref"), place)])


def says_nothing(keyword, value):
    if keyword in ("uniqueItems", "minProperties") or (keyword.startswith("exclusive") and isinstance(value, bool)):
        return not value
    return keyword not in ("const", "not") and (value is True or value in ({}, []))


def removes(node, role):
    types = {"number" if name == "integer" else name for name in declared_types(node)}
    tables = [BOTH, OUTPUT_ONLY] if role == "output" else [BOTH]
    for kind, keywords in (entry for table in tables for entry in table.items()):
        for keyword in node.keys() & keywords.split() if kind is None or not types or kind in types else ():
            kept = role == "tool" and keyword.startswith("exclusive") and node[keyword] is True
            if not kept and not says_nothing(keyword, node[keyword]):
                return True
    return role == "tool" and node.get("format") in CHECKED_FORMATS.split() and (not types or "string" in types)


def overwrites(node, place, references):
    members = [(f"{place}/allOf/{index}", sub) for index, sub in enumerate(node.get("allOf", []))]
    parts = [node, *(sub for _, sub in members)]
    parts += [
        found[1] for at, sub in members if isinstance(sub, dict) and (found := references.resolve(sub.get("$ref"), at))
    ]
    settings = [{json.dumps(p[key]) for p in parts if isinstance(p, dict) and key in p} for key in MERGED.split()]
    return any(len(values) > 1 for values in settings)


def loses_a_constraint(schema, role):
    references = References(schema)
    for place, node in reachable(references):
        reference = node.get("$ref")
        is_inlined = role == "output" and str(reference).rpartition("/")[0] in ("#/$defs", "#/definitions")
        if removes(node, role) or len(node.get("oneOf", [])) > 1 or (reference and not is_inlined):
            return True
        if role == "output" and overwrites(node, place, references):
            return True
    return False


def measure(label, schemas, target, role, show_misses):
    losing = witnessed = findings_count = witness_count = 0
    seconds, sizes = [], []
    for name, schema in schemas:
        try:
            written = Validator(schema)
        except SchemaError:
            continue
        if not loses_a_constraint(schema, role):
            continue
        findings = diagnose(Document.of(schema), target, role=role).findings
        start = time.process_time()
        witnesses = add_witnesses(schema, receive(schema, target, role), findings)
        seconds.append(time.process_time() - start)
        for witness in witnesses.values():
            assert not written.accepts(witness.value), name
            sizes.append(len(json.dumps(witness.value)))
        if witnesses:
            received = Validator(receive(schema, target, role).enforced)
            assert all(received.accepts(witness.value) for witness in witnesses.values()), name
        losses = [finding for finding in findings if finding.lost and finding.pointer]
        if show_misses and not witnesses:
            print("  miss:", name, *(finding.pointer for finding in losses[:3]))
        losing, witnessed = losing + 1, witnessed + bool(witnesses)
        findings_count += len(losses)
        witness_count += sum(finding in witnesses for finding in losses)
    print(
        f"{label}: {witnessed} of {losing} schemas ({witnessed / losing:.1%}), "
        f"{witness_count} of {findings_count} findings ({witness_count / findings_count:.1%}); "
        f"median witness {statistics.median(sizes):.0f} characters; "
        f"CPU a schema: median {statistics.median(seconds) * 1000:.0f} ms, most {max(seconds):.1f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth schema")
    parser.add_argument("--misses", action="store_true", help="list the schemas with no witness")
    options = parser.parse_args()
    rows = {name: map(json.loads, (DATA / f"{name}.jsonl").read_bytes().splitlines()) for name in ("schemas", "tools")}
    schemas = [(row["id"], row["schema"]) for row in rows["schemas"]][:: options.every]
    tools = [(row["id"], row["tool"]["inputSchema"]) for row in rows["tools"]][:: options.every]
    current, earlier = providers.target("shannon", "shannon-3", "chat"), providers.target("shannon", "shannon-2-pro")
    measure("schemas as Shannon chat output", schemas, current, "output", options.misses)
    measure("schemas as earlier-Shannon tools", schemas, earlier, "tool", options.misses)
    measure("tools as earlier-Shannon tools", tools, earlier, "tool", options.misses)


if __name__ == "__main__":
    main()
