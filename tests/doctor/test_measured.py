"""What a probe measured, beside the record: in findings and in the portability grid."""

import pytest

from schemalab.doctor.finding import Measurement
from schemalab.doctor.grid import portability
from schemalab.text.document import Document
from tests.doctor.asking import STRING, closed, findings, target_of

SCHEMA = closed(a={"type": "integer", "multipleOf": 5})


def probed(feature, result):
    return (Measurement(feature, "chat", result, "2026-12-01"),)


@pytest.mark.parametrize(("result", "effect"), [("ignored", "ignored"), ("rejected", "rejected"), ("enforced", "note")])
def test_a_keyword_has_one_finding_whatever_was_measured(result, effect):
    every = findings(SCHEMA, "shannon", measured=probed("keyword:multipleOf", result))
    (finding,) = (each for each in every if each.pointer.endswith("multipleOf"))
    assert (finding.effect, bool(finding.remedy)) == (effect, effect != "note")
    assert finding.evidence.startswith("measured here")
    assert "documented" in finding.evidence


@pytest.mark.parametrize(
    ("result", "effects"), [("rejected", ["rejected"]), ("ignored", ["ignored"]), ("enforced", [])]
)
def test_so_has_a_mode(result, effects):
    every = findings(
        closed(a=STRING), "shannon Laguna-S-2.1-W4A16-AUTOROUND-REAP", measured=probed("json_schema", result)
    )
    assert [each.effect for each in every if each.effect != "note"] == effects


def outputs_on(grid, endpoint):
    return [cell for cell in grid.cells if (cell.target.endpoint, cell.role) == (endpoint, "output")]


def test_models_that_differ_have_rows_of_their_own():
    cells = outputs_on(portability(Document.of(closed(a=STRING))), "chat")
    assert [cell.is_whole for cell in cells if "REAP" in cell.label] == [True, False, False]


def test_the_model_in_use_leads_with_its_measurements():
    target = target_of("shannon shannon-3.1")
    grid = portability(Document.of(closed(a=STRING)), in_use=target, measured=probed("json_schema", "ignored"))
    first, *others = outputs_on(grid, "chat")
    assert (first.target, first.label, first.is_ignored_whole) == (target, "Shannon 3", True)
    siblings = [cell for cell in others if cell.target.provider == "shannon"]
    assert siblings
    assert not any(cell.label == first.label or cell.is_ignored_whole for cell in siblings)


def test_a_schema_that_is_ignored_whole_is_told_from_an_ignored_keyword():
    cells = [
        cell for cell in portability(Document.of(SCHEMA)).cells if cell.label == "llama.cpp" and cell.role == "output"
    ]
    assert [(cell.effect, cell.is_ignored_whole) for cell in cells[:2]] == [("ignored", False), ("ignored", True)]
