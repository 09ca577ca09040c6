"""Works out the value of each expression, as far as the text alone shows it."""

import re
from abc import ABC, abstractmethod
from typing import Any

from schemalab.importers.sdk_code import operations, syntax
from schemalab.importers.sdk_code.library import Library
from schemalab.importers.sdk_code.memory import Memory, Names, Scope
from schemalab.importers.sdk_code.syntax import At, Node, Program
from schemalab.importers.sdk_code.unknowns import Defined, named, unknown
from schemalab.importers.sources.reading import Budget
from schemalab.text import jsontext
from schemalab.wire.sdk.calls import Invocation
from schemalab.wire.sdk.values import OMITTED, Entries, Gap, Key, KeyStyle, Placeholder, is_known_text, spread

_ABSENT = re.compile(r"(?:(?:openai|anthropic)\.(?:_types\.)?)?(?:NOT_GIVEN|not_given|omit|undefined)")


class Evaluator(ABC):
    def __init__(self, program: Program, library: Library, budget: Budget) -> None:
        self.program = program
        self.library = library
        self.budget = budget
        self.memory = Memory()

    @abstractmethod
    def run(self, node: Node, scope: Scope) -> bool:
        """Follows a statement, and says whether it leaves its block."""

    @abstractmethod
    def define(self, node: syntax.Function | syntax.Class, scope: Scope) -> Defined: ...

    @abstractmethod
    def apply(self, callee: Defined, arguments: list[Any], keywords: dict[str, Any], at: At) -> Any: ...

    def unknown(self, at: At, **known: Any) -> Placeholder:
        return unknown(self.program.text, at, **known)

    def is_true(self, value: Any) -> bool | None:
        return operations.is_true(value, self.program.is_python)

    def value(self, node: Node, scope: Scope) -> Any:
        value = self._evaluate(node, scope)
        value = self.unknown(node.at) if value is NotImplemented else value
        size = len(value) // 100 if isinstance(value, str | list | dict) else 0
        self.budget.spend(node.at.span.line, 1 + size + len(getattr(value, "calls", ())) // 10)
        return value

    def _evaluate(self, node: Node, scope: Scope) -> Any:
        match node:
            case syntax.Constant(_, str() as text):
                return jsontext.mend(text)
            case syntax.Constant(_, value):
                return value if operations.is_json_scalar(value) else NotImplemented
            case syntax.Name(at, name):
                return named(scope[name], name) if name in scope else self._outside(name, (), at)
            case syntax.Import(at, path):
                return self._outside(path, (Invocation(path, [], {}, (), at.span, self.program.is_python),), at)
            case syntax.Member(at, owner, key):
                return self.member(self.value(owner, scope), self.value(key, scope), at)
            case syntax.ListOf(_, members):
                return [each for member in members for each in self._members(member, scope)]
            case syntax.ObjectOf():
                return self._object(node, scope)
            case syntax.Operation():
                return self._operation(node, scope)
            case syntax.Call():
                return self._call(node, scope)
            case syntax.Function() | syntax.Class():
                return self.define(node, scope)
            case syntax.Opaque(_, inner):
                for each in inner:
                    self.run(each, scope)
            case syntax.Spread(_, inner):
                self.run(inner, scope)
            case _:
                self.run(node, scope)
        return NotImplemented

    def _outside(self, path: str, calls: tuple[Invocation, ...], at: At) -> Any:
        if _ABSENT.fullmatch(path):
            return OMITTED
        return self.library.enum_member(path) or self.unknown(at, path=path, calls=calls)

    def member(self, owner: Any, key: Any, at: At) -> Any:
        name = key if is_known_text(key) else None
        match owner:
            case Defined() if name in owner.members:
                return owner.member(name)
            case Placeholder():
                return self._outside(f"{owner.path}.{name}" if name else f"{owner.path}[]", owner.calls, at)
            case dict() if name in owner:
                return owner[name]
            case dict() if name and not self.program.is_python and self.is_true(owner):
                return OMITTED
            case list() if type(key) is int and -len(owner) <= key < len(owner) and self.is_true(owner):
                return owner[key]
            case list() if name == "length" and self.is_true(owner) is not None:
                return len(owner)
            case str() | int() if name == "value":  # of an enum's member
                return owner
        return self.unknown(at)

    def _members(self, node: Node, scope: Scope) -> list[Any]:
        if isinstance(node, syntax.Spread):
            return operations.members_of(self.value(node.value, scope))
        return [self.value(node, scope)]

    def _object(self, node: syntax.ObjectOf, scope: Scope) -> Entries:
        entries = Entries({}, node.at.span)
        style: KeyStyle = "keyword" if node.is_keywords else "entry"
        for entry in node.entries:
            if isinstance(entry, syntax.Spread):
                added = spread(self.value(entry.value, scope))
            elif isinstance(name := self.value(entry[0], scope), Placeholder) or not isinstance(name, str | int):
                added = spread(self.unknown(entry[0].at))
            else:
                added = {Key(str(name), entry[0].at.span, entry[1].at.span, style): self.value(entry[1], scope)}
            entries.override(added)
        return entries

    def _operation(self, node: syntax.Operation, scope: Scope) -> Any:
        sign, operands = node.operator, [self.value(each, scope) for each in node.operands]
        if sign == "if" and (holds := self.is_true(operands[0])) is not None:
            return operands[1 if holds else 2]
        if sign == "not" and (holds := self.is_true(operands[0])) is not None:
            return not holds
        if sign == "??" and not isinstance(operands[0], Placeholder):
            return operands[operands[0] is None or operands[0] is OMITTED]
        if sign in ("and", "or"):
            decisive = next((each for each in operands[:-1] if self.is_true(each) != (sign == "and")), operands[-1])
            return decisive if decisive is operands[-1] or self.is_true(decisive) is not None else NotImplemented
        return operations.operate(sign, operands, node.at.span)

    def _call(self, node: syntax.Call, scope: Scope) -> Any:
        owner, name = None, ""
        if isinstance(node.callee, syntax.Member):
            owner, key = self.value(node.callee.owner, scope), self.value(node.callee.key, scope)
            callee, name = self.member(owner, key, node.callee.at), key if is_known_text(key) else ""
        else:
            callee = self.value(node.callee, scope)
        arguments = self.value(node.arguments, scope)
        keywords = self.value(node.keywords, scope) if node.keywords else {}
        if isinstance(callee, Defined):
            return self.apply(callee, arguments, keywords, node.at)
        span, is_python = node.at.span, self.program.is_python
        if isinstance(owner, list | dict) or is_known_text(owner) or getattr(owner, "is_text", False):
            if name in ("map", "forEach") and arguments and isinstance(arguments[0], Defined):
                return self._mapped(owner, arguments[0], node.at)
            return operations.call_method(
                owner, Invocation(name, arguments, keywords, (), span, is_python), self.memory
            )
        if not isinstance(callee, Placeholder):
            return NotImplemented
        call = Invocation(callee.path, arguments, keywords, callee.calls, span, is_python)
        if (result := self.library.result_of(call, owner)) is not NotImplemented:
            return result
        return self.unknown(node.at, path=f"{callee.path}()", calls=(*callee.calls, call))

    def _mapped(self, members: Any, function: Defined, at: At) -> list[Any]:
        given = operations.members_of(members)
        return [each if isinstance(each, Gap) else self.apply(function, [each], {}, at) for each in given]


def inner_scope(scope: Scope) -> Scope:
    return scope.new_child(Names())
