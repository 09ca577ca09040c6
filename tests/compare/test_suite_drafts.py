import pytest

from schemalab.compare import drafting, suite_drafts
from schemalab.compare.suite import read_suite
from schemalab.conversation.attachments import Attachment
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import CaseDraft
from schemalab.session.saving import fields
from tests.sessions import new_session

PNG = b"\x89PNG\r\n\x1a\n" + bytes(2000)
TABLE = b"prompt,age,file\nAda is 36.,36,\nWho is this?,7,pictures/bo.png\n"
SUITE = b"""version: 1
system: Read codes.
schema: code.json
settings: {temperature: 0, extra: {top_p: 0.5}}
models: [{provider: sandbox, model: shannon-3, endpoint: messages}]
threshold: 90%
cases:
  - {name: bond, prompt: Agent 007., expect: {code: {$pattern: '^0'}}, attachments: [bo.png]}
"""
SCHEMA = b'{"type": "object", "properties": {"code": {"type": "string"}}}'
TOOLS_SUITE = b"""version: 1
tools: [{name: find, description: Finds., parameters: {type: object, properties: {code: {type: string}}}}]
tool_choice: required
cases: [{prompt: Find 007., calls: [{name: find, arguments: {code: "007"}}]}]
"""


def expected(session):
    return [case.expect for case in drafting.plan_of(session).cases]


def bodies(plan):
    return [plan.encode(cell, case).body for cell in plan.cells for case in range(len(plan.cases))]


def test_a_second_import_updates_its_rows_and_each_can_be_undone():
    session = new_session()
    assert suite_drafts.take_files(session, {"a.csv": TABLE, "bo.png": PNG}) == ["Read 2 cases: 2 added."]
    said = suite_drafts.take_files(session, {"a.csv": TABLE.replace(b",7,", b",8,"), "bo.png": PNG})
    assert (said, expected(session)) == (
        ["Read 2 cases: 1 updated, 1 already in the table."],
        [{"age": 36}, {"age": 8}],
    )
    session.drafts.undo()
    assert expected(session) == [{"age": 36}, {"age": 7}]
    session.drafts.undo()
    assert session.workspace.compare.cases == {}


@pytest.mark.parametrize(
    ("text", "prompts"), [("Ada, 36.\n\nBo; 7.\n", ["Ada, 36.", "Bo; 7."]), ("Input\tAge\nAda\t36\n", ["Ada"])]
)
def test_pasted_cells_or_lines(text, prompts):
    session = new_session()
    session.workspace.compare.pasted = text
    suite_drafts.take_pasted(session)
    assert [case.prompt for case in drafting.plan_of(session).cases] == prompts


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": TABLE}, "a.csv, line 3: pictures/bo.png: .*Upload this one together"),
        ({"a.csv": "prompt\nZürich".encode("cp1252")}, "a.csv, line 2: this is not UTF-8"),
        ({"a.xlsx": b"PK"}, "Save its sheet as CSV"),
        ({"a.csv": TABLE, "b.csv": TABLE}, "several: a.csv, b.csv"),
        ({"s.yaml": SUITE}, "s.yaml, line 3: code.json: .*Upload this one together"),
        ({"s.yaml": SUITE.replace(b"code.json", b"models.py:Code")}, "models.py.*Upload this one together"),
        ({"s.yaml": SUITE + b"base_url: http://elsewhere.test\n"}, "line 9: .*no address and no key"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(tmp_path, monkeypatch, files, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "code.json").write_bytes(SCHEMA)
    session = new_session()
    before = fields.split(session.workspace)
    with pytest.raises(SchemaLabError, match=message):
        suite_drafts.take_files(session, files)
    assert fields.split(session.workspace) == before


def test_uploaded_python_is_read_and_never_run(tmp_path):
    source = (
        f"open({str(tmp_path / 'ran')!r}, 'w')\nfrom pydantic import BaseModel\nclass Code(BaseModel):\n  code: str\n"
    )
    files = {"s.yaml": SUITE.replace(b"code.json", b"models.py:Code"), "models.py": source.encode(), "bo.png": PNG}
    suite_drafts.take_files(session := new_session(), files)
    assert list(drafting.plan_of(session).task.output.schema["properties"]) == ["code"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("suite", [SUITE, TOOLS_SUITE])
def test_an_opened_suite_downloads_as_one_file_that_sends_the_same_and_opening_can_be_undone(suite):
    session = new_session()
    session.workspace.compare.cases = {"000001": CaseDraft("Mine", expect="age: ")}
    session.save()
    before = fields.split(session.workspace)
    suite_drafts.take_files(session, {"s.yaml": suite, "code.json": SCHEMA, "bo.png": PNG})
    plan, text = drafting.plan_of(session), suite_drafts.suite_text(session, suite_drafts.suite_of(session))
    assert read_suite(text).threshold == (0.9 if suite is SUITE else 1)
    suite_drafts.take_files(elsewhere := new_session(), {"suite.yaml": text.encode()})
    assert bodies(drafting.plan_of(elsewhere)) == bodies(plan)
    assert drafting.plan_of(elsewhere).cases == plan.cases
    session.drafts.undo()
    assert fields.split(session.workspace) == before


def test_a_suite_moves_no_key_and_its_download_holds_none():
    session = new_session(url="http://mine.test/v1", key="my-own-secret-key", model="m")
    models = b"models: [{provider: openai, model: gpt-4o}, {model: m}]\n"
    suite_drafts.take_files(session, {"s.yaml": TOOLS_SUITE + models})
    connections = [each.client.connection for each in drafting.plan_of(session).cells.values()]
    holders = {each.origin for each in connections if each.key == "my-own-secret-key"}
    assert (holders, session.workspace.server.base_url) == ({"http://mine.test/v1"}, "http://mine.test/v1")
    suite = suite_drafts.suite_of(session)
    assert "mine.test" not in suite_drafts.suite_text(session, suite)
    assert "--base-url" in suite_drafts.lost_in_suite(session, suite)[0]


def test_saving_says_where_a_signature_is_left_out_and_the_suite_still_opens():
    session, signed = new_session(), Attachment.of_url(f"https://files.test/a.png?X-Amz-Signature={'ab12' * 8}")
    assert suite_drafts.masked_in(suite_drafts.suite_text(session, suite_drafts.suite_of(session))) == []
    session.workspace.compare.cases = {"000001": CaseDraft("Who?", attachments=(signed,))}
    text = suite_drafts.suite_text(session, suite_drafts.suite_of(session))
    line = text.partition("[hidden]")[0].count("\n") + 1
    assert f"will not run until line {line} is mended" in suite_drafts.masked_in(text)[0]
    suite_drafts.take_files(elsewhere := new_session(), {"suite.yaml": text.encode()})
    with pytest.raises(SchemaLabError, match="left out"):
        drafting.start(elsewhere)


def test_a_kept_file_that_is_no_image_or_pdf_comes_back_from_its_suite():
    session, table = new_session(), Attachment("text/csv", "YSxiCjEsMgo=", name="table")
    session.workspace.compare.cases = {"000001": CaseDraft("Sum it.", attachments=(table,))}
    text = suite_drafts.suite_text(session, suite_drafts.suite_of(session))
    assert read_suite(text).cases[0].attachments == (table,)
    with pytest.raises(SchemaLabError, match=r"line \d+: The base64 is damaged"):
        read_suite(text.replace("YSxiCjEsMgo=", "Y"))
