"""Prompt only against schema mode, on a real model: python benchmarks/compare_real_server.py BASE_URL [--prompts N]

docs/compare.md gives the figures and the method.
"""

import argparse
import json
import random
import re

import schemalab
from schemalab.compare.rates import wilson

SCHEMA = {
    "type": "object",
    "properties": {
        "customer": {"type": "string"},
        "item": {"type": "string"},
        "quantity": {"type": "integer", "minimum": 1},
        "size": {"type": "string", "enum": ["small", "medium", "large"]},
    },
    "required": ["customer", "item", "quantity", "size"],
    "additionalProperties": False,
}
WORDED = (
    "Extract the order. Answer with one JSON object and nothing else, with the keys customer, item, quantity (an "
    "integer) and size (small, medium or large), like "
    '{"customer": "Zoe", "item": "hats", "quantity": 1, "size": "small"}'
)
CUSTOMERS = ["Amara", "Bao", "Carlos", "Dagny", "Emeka", "Farah", "Goran", "Hana", "Ivan", "Jamila"]
ITEMS = ["pizzas", "shirts", "coffees", "boxes", "jackets", "salads", "plants", "candles"]
WORDINGS = [
    "{customer} wants {quantity} {size} {item}.",
    "Hi, this is {customer}. Could I get {quantity} {item}? Size {size}, please.",
    "Please send {quantity} {size} {item} to {customer} by Friday.",
    "New order from {customer}: {item}, {size}, {quantity} of them.",
]


def orders(count):
    """Each prompt, with the order that it states."""
    rng, made = random.Random(0), {}
    while len(made) < count:
        order = {
            "customer": rng.choice(CUSTOMERS),
            "item": rng.choice(ITEMS),
            "quantity": rng.randint(2, 20),
            "size": rng.choice(SCHEMA["properties"]["size"]["enum"]),
        }
        made[rng.choice(WORDINGS).format(**order)] = order
    return made


def is_valid(answer):
    return schemalab.validate(SCHEMA, answer).valid


def is_valid_once_extracted(answer):
    """As a forgiving client would read it: from the first brace to the last."""
    found = re.search(r"\{.*\}", answer, re.DOTALL)
    return bool(found) and is_valid(found[0])


def is_right(answer, order):
    """The item is left out, since singular and plural are both right."""
    value = json.loads(answer)
    return all(value[name] == order[name] for name in ("customer", "quantity", "size"))


def with_a_worded_prompt(lab, prompts):
    """A fairer baseline for a small model: no schema at all, but the keys in words and an example."""
    answers = [lab.ask(prompt, system=WORDED) for prompt in prompts]
    if failed := [answer for answer in answers if answer.verdict.kind not in ("text", "cut_off")]:
        raise SystemExit(failed[0].verdict.detail)
    return [answer.text for answer in answers]


def report(name, answers, stated):
    valid = [(text, order) for text, order in zip(answers, stated, strict=True) if is_valid(text)]
    low, high = wilson(len(valid), len(answers))
    print(
        f"{name}: {len(valid)} of {len(answers)} valid ({low:.0%} to {high:.0%}),",
        f"{sum(map(is_valid_once_extracted, answers))} once extracted,",
        f"{sum(is_right(*pair) for pair in valid)} valid and right; for example {answers[0]!r}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("--model", default="smollm2-360m")
    parser.add_argument("--prompts", type=int, default=50)
    options = parser.parse_args()

    stated = orders(options.prompts)
    lab = schemalab.connect(options.base_url, provider="llamacpp", model=options.model, temperature=0.7, max_tokens=150)
    results = lab.compare(
        list(stated), SCHEMA, system="Extract the order.", modes=["prompt", "json_schema"], repeats=1, concurrency=1
    )
    print(schemalab.pass_rates(results, "mode").set_index("mode").T.to_string())
    print(results[results["outcome"] != "valid"].value_counts(["mode", "failures"]).to_string())
    for mode, rows in results.groupby("mode", sort=False):
        report(mode, list(rows["answer"]), stated.values())
    report("worded prompt", with_a_worded_prompt(lab, stated), stated.values())


if __name__ == "__main__":
    main()
