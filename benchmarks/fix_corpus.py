"""How many real schemas `schemalab fix` mends without loss, by the independent checker beside this file.

python benchmarks/fix_corpus.py ../shared/data/schemas.jsonl [--every N] [--list]
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from strict_checker import Comparison, is_recursive, joiners_left, strict_faults

from schemalab import providers
from schemalab.doctor.fix import fix
from schemalab.document import Document


def for_openai(schema):
    fixed = fix(Document.of(schema), providers.target("openai"), role="output").value
    return strict_faults(fixed) | Comparison(schema, fixed, strict=True).losses()


def for_shannon(schema, model, role):
    fixed = fix(Document.of(schema), providers.target("shannon", model), role=role).value
    losses = Comparison(schema, fixed, strict=False).losses()
    if losses and role == "tool" and is_recursive(schema):
        losses = {"recursion, which cannot be written out"}
    return joiners_left(fixed, inlines=role == "output") | losses


def unfixed(schema):
    return strict_faults(schema)


RUNS = {
    "OpenAI strict, before fixing": unfixed,
    "OpenAI strict": for_openai,
    "Shannon 3 output on chat": lambda schema: for_shannon(schema, "shannon-3", "output"),
    "earlier Shannon tool": lambda schema: for_shannon(schema, "shannon-2-pro", "tool"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON lines, each with `id` and `schema`")
    parser.add_argument("--every", type=int, default=1, help="take every Nth schema")
    parser.add_argument("--list", action="store_true", help="name each schema that falls short")
    options = parser.parse_args()
    entries = [json.loads(line) for line in options.corpus.read_bytes().splitlines()[:: options.every]]
    for name, judge in RUNS.items():
        faults = {entry["id"]: found for entry in entries if (found := judge(entry["schema"]))}
        passed = len(entries) - len(faults)
        causes = Counter(cause for found in faults.values() for cause in found).most_common(8)
        print(f"{name}: {passed} of {len(entries)} ({passed / len(entries):.1%}); short by {dict(causes)}")
        if options.list and judge is not unfixed:
            for identifier, found in faults.items():
                print(f"  {identifier}: {', '.join(sorted(found))}")


if __name__ == "__main__":
    main()
