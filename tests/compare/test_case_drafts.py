import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.compare import matching_help
from schemalab.compare import case_drafts, drafting, saving
from schemalab.compare.cases import Case
from schemalab.compare.expectations import literally
from schemalab.errors import SchemaLabError
from schemalab.history.draft_tables import DraftTables
from schemalab.history.store import Store
from schemalab.session.access import Access
from schemalab.session.drafts import CaseDraft
from schemalab.session.session import Session
from tests.servers import completion, serve
from tests.sessions import new_session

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
            case = case_drafts.case_of(CaseDraft("Ada", **{field: text}))
            case.check_spelling()
            assert case.has_expectations


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (CaseDraft("Bo", expect='{"age": '), "cannot be read yet"),
        (CaseDraft("Bo", expect="agee: 7"), "Did you mean `age`"),
        (CaseDraft("Bo", expect="age: 7\nage: 8"), "given twice"),
        (CaseDraft("Bo", calls="get_weather"), "no tools"),
        (CaseDraft("", expect="age: 7"), "no prompt"),
    ],
)
def test_a_faulty_row_is_kept_and_named_before_anything_is_sent(tmp_path, row, cause):
    fill(new_session(Store.open(tmp_path / "history")), CaseDraft("Ada"), CaseDraft(), row)
    later = new_session(Store.open(tmp_path / "history"))
    with pytest.raises(SchemaLabError, match=f"Case 3: .*{cause}"):
        drafting.plan_of(later)
    assert later.workspace.compare.cases["000003"] == row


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
