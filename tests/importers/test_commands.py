"""Commands in each shell: what they would send, where their body stops being JSON, and how a repair rewrites them."""

import json
import shutil
import subprocess

import pytest

from schemalab.doctor.request import explain, target_for
from schemalab.importers.request_file import read_request_file, with_body
from schemalab.text.document import DocumentError

KEY = "sk-proj-Zq81mmPlainSecret77x"
URL = "https://api.openai.com/v1/chat/completions"
BODY = {"model": "gpt-4o", "messages": [{"role": "user", "content": 'Say "hi".'}]}
NEW = {"model": "gpt-4o", "messages": [{"role": "user", "content": 'It\'s "$ref" & `x` \\ ^ (é)\n'}]}
TEXT = json.dumps(BODY)
ESCAPED = TEXT.replace('\\"', '\\\\"').replace('"', '\\"')
TICKED = TEXT.replace('"', '`"')
HEADERS = f'-Headers @{{\n  "Authorization" = "Bearer {KEY}"\n  "X-Team" = "blue"\n}}'
OPTIONS = f'-H "Authorization: Bearer {KEY}" -H "X-Team: blue"'

COMMANDS = {
    "bash": f"curl {URL} \\\n  {OPTIONS} \\\n  -d '{TEXT}' | jq .",
    "attached": f"curl {URL} {OPTIONS} --data='{TEXT}'",
    "here-document": f"curl {URL} {OPTIONS} -d @- <<'END'\n{TEXT}\nEND\n",
    "expanding here-document": f"curl {URL} {OPTIONS} -d @- <<END\n{TEXT}\nEND\n",
    "piped": f"echo '{TEXT}' | curl {URL} {OPTIONS} -d @-",
    "cmd": f'curl {URL} ^\n  {OPTIONS} ^\n  -d "{ESCAPED}"',
    "PowerShell 5": f"curl.exe {URL} `\n  {OPTIONS} `\n  -d '{ESCAPED}'",
    "PowerShell 5 on one line": f"PS C:\\> curl.exe {URL} {OPTIONS} -d '{ESCAPED}'",
    "PowerShell 7": f"curl {URL} `\n  {OPTIONS} `\n  -d '{TEXT}'",
    "cmdlet": f"Invoke-RestMethod -Uri {URL} -Method Post {HEADERS} -Body '{TEXT}'",
    "a browser's": f'Invoke-WebRequest -UseBasicParsing -Uri "{URL}" `\n{HEADERS} `\n-Body "{TICKED}"',
    "as bytes": f'iwr "{URL}" {HEADERS} -Body ([System.Text.Encoding]::UTF8.GetBytes("{TICKED}"))',
    "variables": f"$h = {HEADERS[9:]}\n$body = @'\n{TEXT}\n'@\n$r = irm {URL} -Headers $h -Body $body",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_read_and_a_repair_changes_only_its_body(name):
    request = read_request_file(COMMANDS[name])
    assert (request.body, request.provider, request.url) == (BODY, "openai", URL)
    rewritten = with_body(request, NEW)
    again = read_request_file(rewritten)
    assert (again.body, again.url, again.line_not_json) == (NEW, URL, 0)
    assert "Bearer [hidden]" in rewritten
    assert "blue" in rewritten
    assert KEY[8:] not in rewritten


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    "data", ["""'{"model": "'"$MODEL"'", "input": "x"}'""", r'"{\"model\": \"$MODEL\", \"input\": 1}"']
)
def test_bash_expands_the_same_variables_after_a_repair(data):
    request = read_request_file(f'curl "$BASE_URL/responses" -H "Authorization: Bearer $MY_KEY" -d {data}')
    rewritten = with_body(request, NEW | {"model": "$MODEL"})
    script = f'curl() {{ printf "%s\\0" "$@"; }}; BASE_URL=base MY_KEY=key MODEL=gpt-4o\n{rewritten}'
    *words, body, _ = subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.split("\0")
    assert (words, json.loads(body)) == (["base/responses", "-H", "Authorization: Bearer key", "-d"], NEW)


@pytest.mark.parametrize("last", ['"stream": False', '"stream": false,', '"stream": false // no', "stream: false"])
def test_what_is_not_json_is_blamed_on_its_own_line(last):
    text = f"curl {URL} \\\n  {OPTIONS} \\\n  -d '{json.dumps(BODY, indent=1)[:-2]},\n {last}\n}}'"
    request = read_request_file(text)
    first = explain(request, target_for(request)).findings[0]
    assert (first.rule, first.line) == ("request.not-json", 11)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (f"curl {URL} \\\n -d '{ESCAPED}'", "only PowerShell 5", 2),
        (f'\n$body = @{{\n model = "m"\n}} | ConvertTo-Json\nirm {URL} -Body $body', "ConvertTo-Json", 2),
        (f"Invoke-RestMethod {URL} -Body (@{{a = 1}} | ConvertTo-Json)", "ConvertTo-Json", 1),
        (f"Invoke-RestMethod {URL} -Body $body", r"the body is \$body", 1),
        (f"Invoke-RestMethod {URL} `\n -Body '{{", "never closed", 2),
    ],
)
def test_what_cannot_be_read_names_its_cause(text, cause, line):
    with pytest.raises(DocumentError, match=cause) as caught:
        read_request_file(text)
    assert caught.value.line == line
