"""For how many real schemas `schemalab fix` finds one schema that several providers take.

python -m benchmarks.portable_corpus ../shared/data [--sample N] [--list]
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.strict_checker import Comparison, strict_faults
from schemalab import providers
from schemalab.doctor.fix.collisions import collisions
from schemalab.doctor.fix.portable import fix_for_all
from schemalab.errors import SchemaLabError
from schemalab.text.document import Document

TARGETS = [providers.target(name) for name in ("openai", "anthropic", "gemini")]


def outcome(schema):
    """What became of one schema, and the rules or faults behind that."""
    document = Document.of(schema)
    try:
        fixed = fix_for_all(document, TARGETS)
    except SchemaLabError as error:
        return "refused", [str(error)]
    rejections = {each.rule for found in fixed.findings.values() for each in found if each.effect == "rejected"}
    if colliding := collisions(document, fixed.findings):
        return "rules collide", sorted({" against ".join(each.as_json()["rules"]) for each in colliding})
    if rejections:
        return "a provider cannot be served even alone", sorted(rejections)
    if faults := strict_faults(fixed.value):
        return "the independent checker objects", sorted(faults)
    if losses := Comparison(schema, fixed.value, strict=True).losses():
        return "all take it, but a constraint is not enforced", sorted(losses)
    return "all take it, with nothing lost", []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of schemas.jsonl")
    parser.add_argument("--sample", type=int, help="take this many, at random with a fixed seed")
    parser.add_argument("--list", action="store_true", help="name each schema that is not served")
    options = parser.parse_args()
    entries = [json.loads(line) for line in (options.data / "schemas.jsonl").read_bytes().splitlines()]
    entries = random.Random(0).sample(entries, options.sample) if options.sample else entries
    sys.setrecursionlimit(20_000)  # the comparison follows references
    outcomes = {entry["id"]: outcome(entry["schema"]) for entry in entries}
    served = sum(kind.startswith("all take it") for kind, _ in outcomes.values())
    print(f"{', '.join(map(str, TARGETS))}: {served} of {len(entries)} served ({served / len(entries):.1%})")
    for kind, count in Counter(kind for kind, _ in outcomes.values()).most_common():
        causes = Counter(cause for each, found in outcomes.values() if each == kind for cause in found)
        print(f"  {kind}: {count} {dict(causes.most_common(5)) or ''}")
    for identifier, (kind, causes) in outcomes.items() if options.list else ():
        if not kind.startswith("all take it"):
            print(f"  {identifier}: {kind}: {', '.join(causes)}")


if __name__ == "__main__":
    main()
