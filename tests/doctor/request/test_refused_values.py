"""One value decides whether a request is refused, and the first finding stands there with no error given."""

import json

import pytest
from msgspec.structs import replace

from schemalab.doctor.request import explain, repair
from schemalab.importers.request_file import read_request_file
from schemalab.text import pointer
from tests.doctor.asking import record, target_of
from tests.doctor.request.bodies import STRING, Case, rejections, request
from tests.doctor.request.value_cases import PAIRS


def asked(pair, value):
    body = json.loads(json.dumps(pair.body))
    holder, key = pointer.lookup(body, pointer.parent(pair.place)), pointer.last(pair.place)
    if value is None:
        holder.pop(key, None)
    else:
        holder[int(key) if isinstance(holder, list) else key] = value
    target = target_of(pair.target)
    if pair.place == "/model":
        target = replace(target, model=value)
    if pair.api_version:
        target = replace(target, opt_ins=(("api-version", pair.api_version),))
    return read_request_file(json.dumps(body), endpoint=target.endpoint), target


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair.target} {pair.rule}")
def test_the_refused_value_is_found_and_the_taken_one_is_not(pair):
    place = pair.at or (pointer.parent(pair.place) if pair.refused is None else pair.place)
    first = explain(*asked(pair, pair.refused)).findings[0]
    assert (first.rule, first.effect, first.pointer) == (pair.rule, pair.effect, place)
    left = explain(*asked(pair, pair.taken)).findings
    assert [each.rule for each in left if each.rule == pair.rule or each.effect == "rejected"] == []
    if first.remedy and first.effect == "rejected":
        assert rejections(repair(*asked(pair, pair.refused)).findings) == []


def test_a_note_that_foresees_a_refusal_comes_before_one_that_does_not():
    schema = record(a={"type": "array", "items": [STRING]})
    body = request("chat", response_format={"type": "json_schema", "json_schema": {"name": "a", "schema": schema}})
    found = [each.rule for each in Case("openai", "chat", body).explain().findings]
    assert found == ["openai.tuple-items", "openai.not-strict"]
