"""An error with just the model that it is about, or with nothing."""

from schemalab.doctor.request.partial import explain_error
from schemalab.importers.sources import read_schema

BILL = read_schema("class Bill(BaseModel):\n    note: str | None = None\n    size: tuple[int, int]\n")
INVALID = "Invalid schema for response_format 'Bill': In context="


def rejections(error, schema=None):
    return [each for each in explain_error(INVALID + error, schema, "openai").findings if each.effect == "rejected"]


def test_what_the_helper_mends_is_not_blamed():
    found = rejections("('properties', 'size'), array schema missing items.", BILL)
    assert {each.field for each in found} == {"Bill.size"}
    assert "class Size(BaseModel)" in found[0].lines


def test_an_error_that_the_helper_would_have_prevented_shows_that_none_was_used():
    found = rejections("(), 'additionalProperties' is required to be supplied and to be false.", BILL)
    assert (found[0].rule, found[0].field) == ("openai.open-object", "Bill")
    assert "openai.optional-property" in {each.rule for each in found}


def test_the_steps_of_a_place_are_not_what_is_refused():
    assert "take `oneOf`" in rejections("('properties', 'payment'), 'oneOf' is not permitted.")[0].message
