import json

import pydantic
import pytest

import schemalab
from schemalab import SchemaLabError
from tests.servers import completion, serve


class Person(pydantic.BaseModel):
    age: int

    @pydantic.field_validator("age")
    @classmethod
    def is_adult(cls, age):
        if age < 18:
            raise ValueError("must be an adult")
        return age


@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages"])
def test_a_retry_mends_an_answer_and_a_follow_up_goes_on_from_it(endpoint):
    lab = schemalab.connect(model="Kimi-K3-3BIT-REAP", endpoint=endpoint, headers={"x-sandbox-fault": "violation"})
    wrong = lab.ask("Ada is 36.", Person)
    mended = wrong.retry()
    assert (wrong.verdict.kind, mended.parse(), mended.retry_message) == ("invalid", Person(age=36), "")
    sent = json.dumps(mended.follow_up("Bo is 41.").request)
    assert sent.index("Ada is 36.") < sent.index(json.dumps(wrong.retry_message)) < sent.index("Bo is 41.")


def test_a_validators_own_words_are_sent_back_and_an_answer_can_be_followed_twice():
    with serve(lambda request: request.reply(completion('{"age": 7}'))) as server:
        answer = schemalab.connect(server.url, model="m").ask("Bo is 7.", Person, system="Be exact.")
        retried, followed = answer.retry().request["messages"], answer.follow_up("Sure?").request["messages"]
    assert "must be an adult" in retried[-1]["content"]
    assert [each["content"] for each in followed] == ["Be exact.", "Bo is 7.", '{"age": 7}', "Sure?"]


def test_what_cannot_go_on_says_why():
    lab = schemalab.connect()
    valid = lab.ask("Ada is 36.", Person)
    for attempt, why in (
        (valid.retry, "no fault"),
        (lambda: valid.follow_up(" "), "Add a message"),
        (lambda: lab.using(model="none").ask("Hi").follow_up("And?"), "no whole answer"),
        (lambda: lab.conversation("Hi").step().follow_up("And?"), "step"),
    ):
        with pytest.raises(SchemaLabError, match=why):
            attempt()
