"""Classes and hints as schemas."""

import inspect
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import pytest
from pydantic import BaseModel

import schemalab
from tests.servers import completion, serve


class Person(BaseModel):
    name: str


@dataclass
class Point:
    x: int


class Film(TypedDict):
    title: str
    scores: NotRequired[dict[str, int]]


class Title(TypedDict):
    title: str


class Series(TypedDict):
    films: list[Film]
    after: "Series | None"


@pytest.mark.parametrize(("hint", "kind"), [(list[Person], Person), (list[Point], Point), (list[Title], dict)])
def test_an_answer_parses_into_instances(hint, kind):
    parsed = schemalab.connect().ask("Ada and Grace", hint).parse()
    assert {type(each) for each in parsed} == {kind}


def test_a_typed_dict_may_hold_others_and_itself():
    assert schemalab.validate(Series, '{"films": [{"title": "Up"}], "after": null}').valid
    assert not schemalab.validate(Series, '{"films": [], "after": {"films": [{}], "after": null}}').valid


def test_a_finding_names_the_field_and_its_line_in_this_file():
    found = {(each.field, each.line) for each in schemalab.check(Film, "openai").findings}
    assert ("Film.scores", 25) in found


def test_a_class_that_no_file_holds_still_names_its_fields():
    made = type("Made", (BaseModel,), {"__annotations__": {"taxes": dict[str, int]}, "__module__": "builtins"})
    assert "Made.taxes" in {each.field for each in schemalab.check(made, "openai").findings}


def test_a_class_that_holds_no_data_is_refused():
    with pytest.raises(schemalab.SchemaLabError, match="gives no schema"):
        schemalab.check(type("Opaque", (), {}))


def test_a_violation_names_the_line_of_its_field_in_this_file():
    with serve(lambda handler: handler.reply(completion('{"name": 1}'))) as server:
        lab = schemalab.connect(server.url, stream=False)
        answers = [lab.ask("Go", Person), lab.conversation("Go", schema=Person).step()]
    line = inspect.getsourcelines(Person)[1] + 1
    assert [[each.line for each in answer.verdict.problems] for answer in answers] == [[line], [line]]
