"""Writes JSON data as YAML that people can read, and that readers of YAML 1.1 and 1.2 both take as it was meant."""

import re
import sys
from typing import Any

import yaml

from schemalab.text import jsontext

_NOT_TEXT_TO_SOME = re.compile(r"[-+.]*\d\S*|[yYnN]")  # PyYAML quotes the other numbers, dates and booleans itself
_ODD_LINE_END = re.compile("[\x85\u2028\u2029]")
_ONE_LINE = 60  # characters of JSON


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def write_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    style = '"' if _ODD_LINE_END.search(text) or _NOT_TEXT_TO_SOME.fullmatch(text) else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _object(dumper: _Dumper, members: dict[str, Any]) -> yaml.Node:
    return dumper.represent_mapping("tag:yaml.org,2002:map", members, _fits_a_line(members, list(members.values())))


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, _fits_a_line(items, items))


def _fits_a_line(whole: Any, parts: list[Any]) -> bool:
    """A few words or numbers do. Sentences get a line each."""
    is_flat = not any(isinstance(part, dict | list) or len(str(part).split()) > 2 for part in parts)
    return is_flat and len(text := jsontext.compact(whole)) <= _ONE_LINE and "\\n" not in text


_Dumper.add_representer(str, _text)
_Dumper.add_representer(dict, _object)
_Dumper.add_representer(list, _list)
