"""Following the advice removes the finding, by our rules and by what the real library then gives."""

import json

import pydantic
import pytest

from schemalab import providers
from schemalab.doctor.advice.following import follow
from schemalab.doctor.diagnose import diagnose
from schemalab.importers.sources import read_schema, with_helper
from schemalab.schema.walk import map_children
from tests.doctor.helpers.corpus import MODELS, TROUBLES, ZOD_NAMES, ZOD_TEXTS, ZOD_TROUBLES, source_of
from tests.export.runners import node_modules, run_command
from tests.importers.sources.test_pydantic import run

OPENAI, ANTHROPIC = providers.target("openai"), providers.target("anthropic")
GEMINI = providers.target("gemini", None, "gemini")
TARGETS = [OPENAI, ANTHROPIC, GEMINI]
ZODS = [(ZOD_TEXTS[version], name) for version in ZOD_NAMES for name in ZOD_NAMES[version]]
TROUBLED = [name for text, name in MODELS if text is TROUBLES and name != "Level"]


def named(value):
    return value.provider if isinstance(value, providers.Target) else "" if "\n" in value else value


def grave(findings):
    return [(each.field, each.rule) for each in findings if each.effect in ("rejected", "changed")]


def without_defaults(node):
    """One that the advice writes as a call is unknown to our reader."""
    if not isinstance(node, dict):
        return node
    return {keyword: value for keyword, value in map_children(node, without_defaults).items() if keyword != "default"}


def finding_on(text, root, field, target):
    return next(each for each in diagnose(read_schema(text, root=root), target).findings if each.field == field)


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS, ids=named)
@pytest.mark.parametrize(("text", "name"), MODELS + ZODS, ids=named)
def test_no_finding_with_lines_to_write_is_left(text, name, target):
    followed = follow(source_of(text, name), [target])
    assert [(each.field, each.rule, each.lines) for each in followed.findings[target] if each.lines] == []
    if followed.fixes and not source_of(text, name).syntax.startswith("Zod"):
        root = name if hasattr(run(followed.text), name) and "class Answer" not in followed.text else "Answer"
        real = pydantic.TypeAdapter(getattr(run(followed.text), root)).json_schema()
        assert without_defaults(read_schema(followed.text, root=root).value) == without_defaults(real)


@pytest.mark.parametrize("targets", [[OPENAI], [ANTHROPIC], [GEMINI], TARGETS], ids=lambda each: str(len(each)))
@pytest.mark.parametrize("name", TROUBLED)
def test_everyday_models_end_up_taken(name, targets):
    followed = follow(source_of(TROUBLES, name), targets)
    assert [grave(found) for found in followed.findings.values()] == [[]] * len(targets)


@pytest.mark.parametrize("name", ["Person", "Invoice", "Loose"])
def test_so_they_do_without_the_helper(name):
    source = read_schema(with_helper(TROUBLES, False), root=name)
    assert grave(diagnose(source, OPENAI).findings)
    followed = follow(source, [OPENAI])
    assert grave(followed.findings[OPENAI]) == []
    assert getattr(run(followed.text), name).model_json_schema()["additionalProperties"] is False


@pytest.mark.slow
def test_the_real_zod_helpers_take_what_the_advice_makes(tmp_path):
    (tmp_path / "node_modules").symlink_to(node_modules())
    lines = ['import { zodResponseFormat } from "openai/helpers/zod";']
    lines += ['import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";']
    for name, root in (("Bill", "Bill"), ("Bills", "Answer"), ("Converted", "Converted")):
        followed = follow(read_schema(f'import {{ z }} from "zod";\n{ZOD_TROUBLES}', root=name), [OPENAI, ANTHROPIC])
        assert [grave(found) for found in followed.findings.values()] == [[], []]
        (tmp_path / f"{name}.ts").write_text(f"{followed.text}\nexport default {root};")
        lines.append(f'import {name} from "./{name}"; zodResponseFormat({name}, "a"); zodOutputFormat({name});')
    lines.append(
        'console.log(JSON.stringify(["https://a.example", "no"].map((a) => Bill.shape.link.safeParse(a).success)));'
    )
    (tmp_path / "main.ts").write_text("\n".join(lines))
    outcome = run_command(["node", "--import", "tsx", "main.ts"], tmp_path)
    assert (outcome.error, json.loads(outcome.printed)) == ("", [True, False])


def test_a_map_gets_its_class_and_the_way_back():
    finding = finding_on(TROUBLES, "Invoice", "Invoice.taxes", OPENAI)
    assert finding.lines == "class Tax(BaseModel):\n    key: str\n    value: float\n...\n    taxes: list[Tax]"
    assert "`{each.key: each.value for each in taxes}`" in finding.fix


def test_a_rule_that_leaves_the_schema_stays_in_the_model():
    line = run(follow(source_of(TROUBLES, "Line"), TARGETS).text).Line
    good = {"sku": "ABC-1", "quantity": 1, "price": "1.5", "discount": 0.5}
    assert str(line(**good).price) == "1.5"
    for fault in ({"quantity": 0}, {"discount": 1}, {"price": "a lot"}):
        with pytest.raises(pydantic.ValidationError):
            line(**good | fault)


def test_one_finding_alone_changes_one_field():
    source = source_of(TROUBLES, "Shapes")
    finding = finding_on(TROUBLES, "Shapes", "Shapes.tags", OPENAI)
    followed = follow(source, [OPENAI], only=(finding.rule, finding.pointer))
    assert followed.text == TROUBLES.replace(
        "set[str] = Field(default_factory=set)", "list[str] = Field(default_factory=list)"
    )
