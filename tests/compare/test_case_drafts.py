import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.compare import matching_help
from schemalab.compare import case_drafts, drafting, saving, suite_drafts
from schemalab.compare.cases import Case
from schemalab.compare.expectations import literally
from schemalab.conversation.attachments import Attachment
from schemalab.errors import SchemaLabError
from schemalab.history.draft_tables import DraftTables
from schemalab.history.store import Store
from schemalab.session.access import Access
from schemalab.session.drafts import CaseDraft
from schemalab.session.session import Session
from tests.servers import completion, serve
from tests.sessions import new_session

PDF = Attachment.of_bytes(b"%PDF-1.4\n" + bytes(2000), "a.pdf")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


def fill(session, *rows):
    session.workspace.compare.table.update({f"{place:06}": row for place, row in enumerate(rows, 1)})
    session.save()


def rows(session):
    session.sync()
    return [(row.prompt, row.expect) for _, row in sorted(session.workspace.compare.cases.items())]


def run(session):
    session.workspace.compare.modes, session.workspace.compare.repeats = ["json_schema"], 1
    drafting.start(session)
    assert drafting.latest(session).wait(60)
    session.save()
    return drafting.latest(session).results


@given(VALUES)
def test_any_answer_reads_back_from_its_cell(value):
    case = Case("Ada", expect={"field": literally(value)})
    assert case_drafts.case_of(case_drafts.draft_of(case)) == case


def test_every_example_on_the_page_is_well_spelt():
    for field, examples in (("expect", matching_help.FIELDS), ("calls", matching_help.CALLS)):
        for text in examples.values():
            assert case_drafts.case_of(CaseDraft("Ada", **{field: text})).has_expectations


@pytest.mark.parametrize(
    ("row", "cause", "right"),
    [
        (CaseDraft("Bo", expect='{"age": '), "cannot be read yet", [None]),
        (CaseDraft("Bo", expect="age: 7\nage: 8"), "given twice", [None]),
        (CaseDraft("Bo", expect="age: {$near: 7}"), "takes a number", [None]),
        (CaseDraft("Bo", expect="agee: 7"), "Did you mean `age`", [False]),
        (CaseDraft("Bo", calls="get_weather"), "no tools", [False]),
        (CaseDraft("", expect="age: 7"), "no prompt", []),
    ],
)
def test_a_faulty_row_is_kept_and_flagged_and_blocks_only_its_suite(tmp_path, row, cause, right):
    fill(new_session(Store.open(tmp_path / "history")), CaseDraft("Ada"), CaseDraft(), row)
    later = new_session(Store.open(tmp_path / "history"))
    [(case_id, fault)] = case_drafts.faults_in(later.workspace.compare.table, drafting.composed_of(later).task).items()
    assert (later.workspace.compare.cases[case_id], cause in fault.cause) == (row, True)
    assert [trial.right for trial in run(later).trials] == [None, *right]
    assert [trial.right for trial in saving.load(later.store)[0].trials] == [None, *right]
    with pytest.raises(SchemaLabError, match=f"case 3 first.*{cause}"):
        suite_drafts.suite_of(later)


def test_a_case_is_not_sent_where_its_attachment_cannot_go():
    with serve(lambda handler: handler.reply({"error": {"message": "no"}}, 400)) as server:
        fill(session := new_session(url=server.url), CaseDraft("Ada"), CaseDraft("Read it.", attachments=(PDF,)))
        session.workspace.compare.endpoints = ["chat", "ollama"]
        results = run(session)
    assert sorted(b"Read it." in each.body for each in server.requests if each.command == "POST") == [
        False,
        False,
        True,
    ]
    for each in (results, saving.load(session.store)[0]):
        assert each.cut_short == "Not sent, and in no rate: 1 request whose attachment the endpoint cannot take."


def test_a_lone_row_takes_the_prompt_of_its_page():
    fill(session := new_session(), CaseDraft(expect="age: 36"))
    assert drafting.plan_of(session).cases == [Case(session.workspace.output.prompt, expect={"age": 36})]


def test_two_tabs_edit_add_and_remove_rows_and_lose_nothing():
    fill(one := new_session(), CaseDraft("Ada"), CaseDraft("Bo"), CaseDraft("Cy"))
    other = Session(one.visitor, Access())
    del one.workspace.compare.cases["000001"]
    case_drafts.edit(one.workspace.compare.cases, "000002", "prompt", "Bo is 7.")
    case_drafts.edit(other.workspace.compare.cases, "000002", "expect", "age: 7")
    for session, prompt in ((one, "Di"), (other, "Ed")):
        case_drafts.merge(session.workspace.compare.cases, [Case(prompt)], overwrite=False)
        session.save()
    assert sorted(rows(one)) == [("Bo is 7.", "age: 7"), ("Cy", ""), ("Di", ""), ("Ed", "")]
    assert rows(one) == rows(other)


def test_prompts_that_were_saved_field_by_field_open_as_cases(tmp_path):
    saved = {"/compare/prompts": b'"Ada\\r\\n\\r\\nBo\\n"', "/compare/one_per_line": b"true"}
    DraftTables(Store.open(tmp_path / "history")).write(saved, [], [])
    for _ in range(2):
        assert rows(new_session(Store.open(tmp_path / "history"))) == [("Ada", ""), ("Bo", "")]


def test_what_got_worse_outlasts_a_restart_and_a_run_without_answers(tmp_path):
    ages = [36, None, 37]

    def respond(handler):
        age = ages.pop(0)
        handler.reply(completion(f'{{"name": "Ada", "age": {age}, "city": "London"}}'), 200 if age else 503)

    with serve(respond) as server:
        for _ in range(3):
            session = new_session(Store.open(tmp_path / "history"), server.url, model="m", stream=False)
            fill(session, CaseDraft("Ada is 36.", expect="age: 36"))
            run(session)
    results, basis = saving.load(Store.open(tmp_path / "history"))
    assert [change.direction for change in results.changes] == ["worse"]
    assert list(map(str, results.trials[0].mismatches)) == ["age: expected 36, got 37"]
    session.workspace.compare.cases["000001"].expect = "age: 37"
    assert basis.changes(drafting.basis_now(session)) == ["an expectation"]


def test_expected_calls_are_judged_the_same_after_a_restart(tmp_path):
    session = new_session(Store.open(tmp_path / "history"))
    session.workspace.compare.page = "tools"
    fill(
        session,
        CaseDraft("What is the weather in Paris?", calls="get_weather"),
        CaseDraft("Weather in Oslo?", calls="[]"),
    )
    for results in (run(session), saving.load(Store.open(tmp_path / "history"))[0]):
        assert [(trial.case.prompt[-5:], trial.right) for trial in results.trials] == [
            ("aris?", True),
            ("Oslo?", False),
        ]
