"""Our account of each Zod helper, set beside what the real one gives under Node."""

import json

import pytest

from schemalab import providers
from schemalab.doctor.helpers import sent_for
from schemalab.schema.walk import DEFINITIONS, map_children
from schemalab.text import pointer
from tests.doctor.helpers.corpus import ZOD_NAMES, ZOD_TEXTS, source_of
from tests.export.runners import node_modules, run_command

pytestmark = pytest.mark.slow
DIFFERENCES = {
    (3, "Patterns", "openai"): "zod-to-json-schema escapes letters in `endsWith`, and the helper's copy of it does not",
    (3, "Older", "openai"): "zod-to-json-schema calls a coerced boolean optional",
    (4, "Enums", "anthropic"): "a value that is used twice becomes a reference, beside which a default is dropped",
}
MAIN = """
import { zodResponseFormat } from "openai/helpers/zod";
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";
import { all as v3 } from "./v3";
import { all as v4 } from "./v4";
const tried = (make: () => unknown) => { try { return make(); } catch { return null; } };
const sent = (all: any) => Object.fromEntries(Object.keys(all).map((name) => [name, {
  openai: tried(() => zodResponseFormat(all[name], "answer").json_schema.schema),
  anthropic: tried(() => zodOutputFormat(all[name]).schema),
}]));
console.log(JSON.stringify({ 3: sent(v3), 4: sent(v4) }));
"""


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("helpers")
    (folder / "node_modules").symlink_to(node_modules())
    for version, text in ZOD_TEXTS.items():
        (folder / f"v{version}.ts").write_text(
            f"{text}export const all = {{ {', '.join(ZOD_NAMES[version])} }};", "utf-8"
        )
    (folder / "main.ts").write_text(MAIN)
    outcome = run_command(["node", "--import", "tsx", "main.ts"], folder)
    assert outcome.error == ""
    return json.loads(outcome.printed)


def written_out(node, root, depth=6):
    """Some helpers name each Zod value that is used twice, which changes nothing that the schema accepts."""
    if not isinstance(node, dict) or not depth:
        return node if depth else "..."
    own = {keyword: value for keyword, value in node.items() if keyword not in (*DEFINITIONS, "$ref", "$schema")}
    if "$ref" in node:
        return written_out(pointer.lookup(root, node["$ref"][1:]) | own, root, depth)
    return map_children(own, lambda sub: written_out(sub, root, depth - 1))


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(("version", "name"), [(version, name) for version in ZOD_NAMES for name in ZOD_NAMES[version]])
def test_our_account_equals_what_the_helper_gives(request, theirs, version, name, provider):
    if reason := DIFFERENCES.get((version, name, provider)):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    sent = sent_for(source_of(ZOD_TEXTS[version], name), providers.target(provider))
    real = theirs[str(version)][name][provider]
    assert sent.raises == (real is None)
    if real:
        assert sent.value.get("$schema") == real.get("$schema")
        assert written_out(sent.value, sent.value) == written_out(real, real)
