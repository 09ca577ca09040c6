"""How an expectation is written, for someone who has not read the manual."""

import streamlit as st
from markupsafe import Markup

from components.shared.views.basics import quiet, show, table
from schemalab.conversation.task import Task
from schemalab.session.opening import Page

FIELDS = {
    "Exactly": "age: 36",
    "Text that looks like a number": 'code: "007"',
    "A field inside another": "address: {city: London}",
    "Within a tolerance": "total: {$near: 9.99, $within: 0.01}",
    "Within a share": "total: {$near: 200, $within: 5%}",
    "A pattern": "name: {$pattern: '^Ada'}",
    "Part of a text, or items of a list": "name: {$contains: Ada}",
    "A list in any order": "tags: {$any_order: [red, green]}",
    "Not there at all": "nickname: {$absent: true}",
}
CALLS = {
    "This tool, with any arguments": "get_weather",
    "With these arguments": "{name: get_weather, arguments: {city: Paris}}",
    "These calls, in this order": "[get_weather, get_time]",
    "In any order": "$any_order: [get_weather, get_time]",
    "Among others": "$contains: [get_weather]",
    "No call": "[]",
}


def button(page: Page) -> None:
    panel = st.popover("Ways to match", key="compare-matching", on_change="rerun", size="small")
    if panel.open:
        with panel, st.container(width=600):
            calls = [_examples("To expect calls", CALLS)] if page == "tools" else []
            show(
                quiet(
                    "Write a field on each line, or all of them in {braces} with commas. JSON will do too. "
                    "Fields that you do not name may hold anything."
                ),
                *calls,
                _examples("To match a field or an argument" if calls else "To match a field", FIELDS),
            )


def field_example(task: Task | None) -> str:
    schema = task.output.schema if task else None
    fields = schema.get("properties") if isinstance(schema, dict) else None
    return f"{next(iter(fields))}: …" if isinstance(fields, dict) and fields else FIELDS["Exactly"]


def call_example(task: Task | None) -> str:
    return task.tools[0].name if task and task.tools else next(iter(CALLS.values()))


def _examples(title: str, examples: dict[str, str]) -> Markup:
    return table([title, "Write"], [(way, Markup("<code>{}</code>").format(text)) for way, text in examples.items()])
