"""Our reading of each Zod schema in the samples, set beside what Zod 4 and zod-to-json-schema give for it."""

import json
import re
from pathlib import Path

import pytest

from schemalab.importers.sources import read_schema
from tests.export.runners import node_modules, run_command

HEADS = {
    3: 'import { z } from "zod3";\nimport { zodToJsonSchema as convert } from "zod-to-json-schema";\n',
    4: 'import { z } from "zod";\nconst convert = z.toJSONSchema;\n',
}
TEXTS = {
    version: head
    + "".join(Path(__file__).with_name(f"zod_{each}.txt").read_text("utf-8") for each in ("both", version))
    for version, head in HEADS.items()
}
NAMES = {version: re.findall(r"(?m)^const (?!Roles)([A-Z][a-z]\w*)", text) for version, text in TEXTS.items()}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zod")
    (folder / "node_modules").symlink_to(node_modules())
    for version, text in TEXTS.items():
        converted = ", ".join(f"{name}: convert({name})" for name in NAMES[version])
        (folder / f"v{version}.ts").write_text(f"{text}export const all = {{ {converted} }};", "utf-8")
    imports = 'import { all as v3 } from "./v3"; import { all as v4 } from "./v4";'
    (folder / "main.ts").write_text(f"{imports} console.log(JSON.stringify({{ 3: v3, 4: v4 }}));")
    outcome = run_command(["node", "--import", "tsx", "main.ts"], folder)
    assert outcome.error == ""
    return json.loads(outcome.printed)


def test_there_are_fifty():
    assert len({*NAMES[3], *NAMES[4]}) >= 50


@pytest.mark.parametrize(("version", "name"), [(version, name) for version in NAMES for name in NAMES[version]])
def test_our_reading_equals_zods(theirs, version, name):
    source, real = read_schema(TEXTS[version], root=name), theirs[str(version)][name]
    assert source.syntax == f"Zod {version}"
    assert source.value == real
    assert list(source.value.get("properties", ())) == list(real.get("properties", ()))
