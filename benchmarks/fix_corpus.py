"""How many real schemas `schemalab fix` mends without loss, by the independent checker beside this file.

python -m benchmarks.fix_corpus ../shared/data [--every N] [--list] [--all-targets]
"""

import argparse
import json
import sys
import time
from collections import Counter
from functools import cache, partial
from pathlib import Path

from benchmarks.strict_checker import Comparison, is_recursive, joiners_left, strict_faults
from schemalab import providers
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.facts import Situation
from schemalab.doctor.fix import fix
from schemalab.doctor.received import receive
from schemalab.doctor.rulebook import rewrite_for, rules_for
from schemalab.doctor.subjects import subjects
from schemalab.text import pointer
from schemalab.text.document import Document


def for_openai(schema, role="output"):
    fixed = fix(Document.of(schema), providers.target("openai"), role=role, strict=True).value
    losses = Comparison(schema, fixed, strict=True).losses()
    takes_no_arguments = role == "tool" and not schema.get("properties") and not fixed["properties"]
    return strict_faults(fixed) | (set() if takes_no_arguments else losses)


def for_shannon(schema, model, role):
    fixed = fix(Document.of(schema), providers.target("shannon", model), role=role).value
    losses = Comparison(schema, fixed, strict=False).losses()
    if losses and role == "tool" and is_recursive(schema):
        losses = {"recursion, which cannot be written out"}
    return joiners_left(fixed, inlines=role == "output") | losses


@cache
def situations():
    """(target, role, strict) for each set of rules for schemas that any target has."""
    distinct = {}
    for provider in providers.everyone():
        listed = [model for family in provider.families for model in family.models]
        for model in [provider.default_model, *listed, "ft:gpt"]:
            for target in (providers.target(provider.name, model, endpoint) for endpoint in provider.endpoints):
                for role, strict in (("output", True), ("output", False), ("tool", None), ("tool", True)):
                    situation = Situation.of(target, role, strict)
                    rules = tuple(rule for rule in rules_for(situation) if not rule.kind.startswith("setting."))
                    distinct.setdefault((rules, rewrite_for(situation)), (target, role, strict))
    return list(distinct.values())


def exercise(value, target, role, strict):
    """Check, receive and fix twice. Raises where anything is amiss, and gives the number of findings."""
    document, role = Document.of(value), None if isinstance(value, list) else role
    findings = diagnose(document, target, role=role, strict=strict).findings
    for finding in findings:
        pointer.lookup(value, finding.pointer)
    for subject in subjects(document, role, strict):
        received = receive(subject.schema, target, subject.role, strict=strict)
        json.dumps(received.whole or received.folded)
    fixed = fix(document, target, role=role, strict=strict)
    if fixed.fixes and (again := fix(Document.of(fixed.value), target, role=role, strict=strict).fixes):
        raise ValueError(f"not idempotent: {again[0]}")
    return len(findings)


def report(name, judge, inputs, *, listing):
    faults = {identifier: found for identifier, value in inputs.items() if (found := judge(value))}
    passed = len(inputs) - len(faults)
    causes = Counter(cause for found in faults.values() for cause in found).most_common(8)
    print(f"{name}: {passed} of {len(inputs)} ({passed / len(inputs):.2%}); short by {dict(causes)}", flush=True)
    for identifier, found in faults.items() if listing else ():
        print(f"  {identifier}: {', '.join(sorted(found))}")


def report_all_targets(inputs):
    failures, slowest = 0, (0, "")
    for identifier, value in inputs.items():
        for target, role, strict in situations():
            case, start = f"{identifier} as {role} for {target}", time.process_time()
            try:
                exercise(value, target, role, strict)
            except Exception as error:
                failures += 1
                print(f"  {case}: {error!r}", flush=True)
            slowest = max(slowest, (time.process_time() - start, case))
    print(f"{len(inputs)} inputs under {len(situations())} sets of rules: {failures} failures")
    print(f"slowest: {slowest[0]:.1f} s of CPU, {slowest[1]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of schemas.jsonl and tools.jsonl")
    parser.add_argument("--every", type=int, default=1, help="take every Nth input")
    parser.add_argument("--list", action="store_true", help="name each input that falls short")
    parser.add_argument("--all-targets", action="store_true", help="look for crashes and hangs instead")
    options = parser.parse_args()

    def read(name):
        entries = map(json.loads, (options.data / f"{name}s.jsonl").read_bytes().splitlines()[:: options.every])
        return {entry["id"]: entry[name] for entry in entries}

    schemas, tools = read("schema"), read("tool")
    if options.all_targets:
        report_all_targets(schemas | {identifier: [tool] for identifier, tool in tools.items()})
        return
    sys.setrecursionlimit(20_000)  # the comparison follows references
    for role, inputs in (("output", schemas), ("tool", {name: tool["inputSchema"] for name, tool in tools.items()})):
        print(f"{len(inputs)} {'schemas' if role == 'output' else 'tools'}")
        report("OpenAI strict, as written", strict_faults, inputs, listing=False)
        report("OpenAI strict, fixed", partial(for_openai, role=role), inputs, listing=options.list)
        for model, place in (("shannon-3", "output"), ("shannon-2-pro", "tool")):
            report(
                f"{model} {place}, fixed", partial(for_shannon, model=model, role=place), inputs, listing=options.list
            )


if __name__ == "__main__":
    main()
