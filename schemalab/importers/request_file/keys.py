"""Takes the credentials out of a pasted command or script. A command's body stays as it is to be sent."""

from schemalab.client.secrets import Keyring, credentials_in
from schemalab.client.secrets.pasted import credential_places
from schemalab.client.secrets.spans import masked
from schemalab.importers.request_file.curl import DATA, read_curl
from schemalab.importers.request_file.read import RequestFile, read_request_file
from schemalab.importers.sdk_code import is_code, may_be_script
from schemalab.text.document import DocumentError


def remove_keys(text: str, keyring: Keyring) -> str:
    """The same text on the same lines. The keyring learns what was removed, since the body may repeat it."""
    keyring.add(credentials_in(text))
    if script := _script_in(text):
        keyring.add(script.keyring.keys)
    if script or is_code(text):
        return keyring.hide(text)
    try:
        curl = read_curl(text)
    except DocumentError:  # nothing says where its body is
        return masked(text, credential_places(text))
    if curl is None:
        return text
    words = [*(argument.word for argument in curl.arguments if argument.option in DATA), curl.standard_input]
    bodies = [(word.source(0), word.source(len(word.text))) for word in words if word and word.text]
    spans = [*credential_places(text), *keyring.search.spans(text)]
    return masked(text, (span for span in spans if not any(start <= span[0] < end for start, end in bodies)))


def _script_in(text: str) -> RequestFile | None:
    try:
        request = read_request_file(text) if may_be_script(text) else None
    except DocumentError:
        return None
    return request if request and request.script else None
