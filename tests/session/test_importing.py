import json

from schemalab.session import transfer, workspace_file
from schemalab.session.importing import import_schema
from tests.sessions import new_session


def test_the_paste_is_saved_without_its_key_and_stays_out_of_files():
    session = new_session()
    session.workspace.importing.for_tools = 'API_KEY = "k7-29fq-' + 'terces"'
    session.sync()
    assert new_session(session.store).workspace.importing.for_tools == 'API_KEY = "[hidden]"'
    carried = workspace_file.from_file(transfer.as_file(session))
    assert carried.workspace.importing.for_tools == ""
    transfer.open_contents(session, carried)
    assert session.workspace.importing.for_tools.startswith("API_KEY")


def test_a_schema_from_an_example_is_closed_only_where_strict_is_on():
    session = new_session()
    draft = session.workspace.output.schema
    for draft.strict in (True, False):
        import_schema(session, draft, '{"name": "Ada"}')
        assert ("additionalProperties" in json.loads(draft.text)) == draft.strict
