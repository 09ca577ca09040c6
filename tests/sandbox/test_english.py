import pytest

from schemalab.sandbox.english.clues import Clues
from schemalab.sandbox.english.hints import sample_from
from schemalab.schema.sample import Sampler
from tests.sandbox.asking import closed


def answer_to(prompt, schema):
    return sample_from(Clues.of(prompt), Sampler(schema), 0).value


@pytest.mark.parametrize(
    ("prompt", "schema", "answer"),
    [
        (
            "John Smith, 42, is a dentist from Boston. Email: js@example.org",
            closed(email="string", city="string", job="string", age="integer", name="string"),
            {"email": "js@example.org", "city": "Boston", "job": "dentist", "age": 42, "name": "John Smith"},
        ),
        (
            "2 keyboards at $49.50 and 1 monitor at $200",
            closed(items={"items": closed(quantity="integer", price="number")}, total="number"),
            {"items": [{"quantity": 2, "price": 49.5}, {"quantity": 1, "price": 200}], "total": 299},
        ),
        (
            "Fly from Lyon to Kyoto on 3 March 2027, in business and not economy.",
            closed(destination="string", origin="string", date="string", seat={"enum": ["economy", "business"]}),
            {"destination": "Kyoto", "origin": "Lyon", "date": "2027-03-03", "seat": "business"},
        ),
        ("My zip is 94110.", closed(zip="string"), {"zip": "94110"}),
    ],
)
def test_values_come_from_the_prompt(prompt, schema, answer):
    assert answer_to(prompt, schema) == answer


def test_a_value_in_the_prompt_gives_way_to_the_schema():
    schema = closed(age={"type": "integer", "maximum": 30})
    assert answer_to("Ada is 36 years old.", schema)["age"] <= 30
