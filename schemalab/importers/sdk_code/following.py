"""Follows a script's statements in their order, into its own functions, to each call that sends a request."""

from functools import partial
from typing import Any

from schemalab.importers.sdk_code import syntax
from schemalab.importers.sdk_code.evaluation import Evaluator, inner_scope
from schemalab.importers.sdk_code.library import Library
from schemalab.importers.sdk_code.memory import Names, Scope
from schemalab.importers.sdk_code.syntax import At, Node, Program
from schemalab.importers.sdk_code.unknowns import Defined, changed
from schemalab.importers.sources.reading import Budget
from schemalab.wire.sdk.values import OMITTED, Entries, Gap, Key, Placeholder, is_known_text, spread

_LONGEST_LOOP = 200  # members; a longer one is followed once, as if they were unknown
_DEEPEST_CALL = 12


class Follower(Evaluator):
    def __init__(self, program: Program, library: Library, budget: Budget) -> None:
        super().__init__(program, library, budget)
        self._functions: dict[Node, tuple[Defined, Defined | None]] = {}  # each with its class
        self._entered: set[Node] = set()
        self._returns: dict[Node, list[Any]] = {}  # of the functions being followed, the innermost last

    def follow(self) -> None:
        """A function that nothing in the text calls is followed afterwards, with unknown arguments."""
        self.run(self.program.body, Scope(Names()))
        while waiting := [node for node in self._functions if node not in self._entered]:
            # Those that take least are the likeliest to be called from outside, and to call the others.
            for node in sorted(waiting, key=lambda each: (len(getattr(each, "parameters", ())), -each.at.span.start)):
                if node not in self._entered:
                    self.memory.either([partial(self._enter, *self._functions[node]), bool], self._lost(node.at))

    def _enter(self, function: Defined, owner: Defined | None) -> bool:
        at = function.definition.at
        anything = [Gap("${…}", at.span)]
        receiver = self.apply(owner, anything, {}, at) if owner else None
        self.apply(changed(function, receiver=receiver), anything, {}, at)
        self._entered.add(function.definition)
        return False

    def _lost(self, at: At) -> Any:
        return lambda name: Placeholder(f"${{{name}}}", at.span)

    def run(self, node: Node, scope: Scope) -> bool:
        match node:
            case syntax.Block(_, statements, is_scope):
                scope = inner_scope(scope) if is_scope else scope
                return any(self.run(each, scope) for each in statements)
            case syntax.Assign(_, target, value, is_local):
                self._assign(target, self._declared(node, self.value(value, scope)), scope, is_local)
            case syntax.Leave(_, value):
                result = [self.value(value, scope)] if value else []
                next(reversed(self._returns.values()), []).extend(result)
                return True
            case syntax.Branch(at, test, then, otherwise):
                if (holds := self.is_true(self.value(test, scope))) is not None:
                    return self.run(then if holds else otherwise, scope)
                return self.memory.either(
                    [partial(self.run, each, scope) for each in (then, otherwise)], self._lost(at)
                )
            case syntax.Loop():
                self._loop(node, scope)
            case _:
                self.value(node, scope)
        return False

    def _declared(self, node: syntax.Assign, value: Any) -> Any:
        """A Zod schema is read by its constant's name, which its findings then carry."""
        is_new = isinstance(value, Placeholder) and value.native is node.value.at.native
        is_constant = not self.program.is_python and node.is_local and isinstance(node.target, syntax.Name)
        return changed(value, native=node.target.at.native) if is_new and is_constant else value

    def _loop(self, node: syntax.Loop, scope: Scope) -> None:
        def once(member: Any) -> bool:
            self._assign(node.target, member, scope, True)
            return self.run(node.body, scope)

        over = self.value(node.over, scope)
        if isinstance(over, list) and over and len(over) <= _LONGEST_LOOP and self.is_true(over):
            any(once(member) for member in list(over))
        else:
            self.memory.either([lambda: once(self.unknown(node.target.at)) and False, bool], self._lost(node.at))

    def _assign(self, target: Node, value: Any, scope: Scope, is_local: bool) -> None:
        match target:
            case syntax.Name(_, name):
                holder = next((each for each in scope.maps if name in each and not is_local), scope.maps[0])
                self.memory.store(holder, name, value)
            case syntax.Member(at, owner, key):
                self._store(self.value(owner, scope), self.value(key, scope), value, at)
            case syntax.ListOf(at, targets):
                for index, each in enumerate(targets):
                    self._assign(each, self.member(value, index, at), scope, is_local)
            case syntax.ObjectOf(at, entries):
                for entry in entries:
                    if isinstance(entry, syntax.Spread):
                        self._assign(entry, None, scope, is_local)
                    else:
                        member = self.member(value, self.value(entry[0], scope), entry[1].at)
                        self._assign(entry[1], member, scope, is_local)
            case syntax.Operation(_, "??", [inner, default]):
                self._assign(inner, self.value(default, scope) if value is OMITTED else value, scope, is_local)
            case syntax.Spread(at, inner):
                self._assign(inner, self.unknown(at), scope, is_local)

    def _store(self, owner: Any, key: Any, value: Any, at: At) -> None:
        match owner:
            case list():
                self.memory.insert(owner, len(owner), [Gap(self.unknown(at), at.span)])
            case dict() if not is_known_text(key):
                self.memory.store(owner, Gap(self.unknown(at), at.span), None)
            case dict():
                self.memory.store(owner, Key(key, at.span), value)
            case Defined() if is_known_text(key):
                self.memory.store(owner.members, key, value)
            case Placeholder(calls=[*_, last]) if is_known_text(key):  # as in `openai.base_url = ...`
                self.memory.store(last.keywords, key, value)

    def define(self, node: syntax.Function | syntax.Class, scope: Scope) -> Defined:
        members = Names()
        known = {"definition": node, "scope": scope, "members": members, "native": node.at.native, "path": node.name}
        made = Defined(f"${{{node.name or '…'}}}", node.at.span, **known)
        if isinstance(node, syntax.Function):
            self._functions.setdefault(node, (made, None))
            for decorator in (each for each in node.decorators if isinstance(each, syntax.Call) and each.keywords):
                members.update(self.value(decorator.keywords, scope) if decorator.keywords else {})
            return made
        self.run(node.body, scope.new_child(members))
        for member in members.values():
            if isinstance(member, Defined) and isinstance(member.definition, syntax.Function):
                member.scope = scope
                self._functions[member.definition] = (member, made)
        return made

    def apply(self, callee: Defined, arguments: list[Any], keywords: dict[str, Any], at: At) -> Any:
        node = callee.definition
        if callee.is_instance or node in self._returns or len(self._returns) > _DEEPEST_CALL:
            return self.unknown(at)
        if isinstance(node, syntax.Class):
            return self._instance(callee, arguments, keywords, at)
        scope = inner_scope(callee.scope)
        if callee.receiver and self.program.is_python:
            arguments = [callee.receiver, *arguments]
        elif callee.receiver:
            scope["this"] = callee.receiver
        self._entered.add(node)
        self._returns[node] = []
        self._bind(node, arguments, Entries(keywords, at.span), scope)
        self.run(node.body, scope)
        results = self._returns.pop(node)
        return results[0] if len(results) == 1 else self.unknown(at)

    def _instance(self, kind: Defined, arguments: list[Any], keywords: dict[str, Any], at: At) -> Defined:
        instance: Defined = changed(kind, members=Names(kind.members), is_instance=True, native=None, path="")
        maker = "__init__" if self.program.is_python else "constructor"
        if maker in instance.members and isinstance(constructor := instance.member(maker), Defined):
            self.apply(constructor, arguments, keywords, at)
        elif arguments and not isinstance(arguments[0], Gap):  # a dataclass's fields, in an order that is not kept here
            instance.members.clear()
        else:
            instance.members.update(keywords)
        return instance

    def _bind(self, function: syntax.Function, arguments: list[Any], keywords: Entries, scope: Scope) -> None:
        """Where a caller is unknown, a default stands for its argument, unless that only says that there is none."""
        count = next((index for index, each in enumerate(arguments) if isinstance(each, Gap)), len(arguments))
        is_open = count < len(arguments) or any(isinstance(key, Gap) for key in keywords)
        for index, (target, default, _) in enumerate(function.parameters):
            value = arguments[index] if index < count else keywords.pop(getattr(target, "name", ""), OMITTED)
            if value is OMITTED and default:
                value = self.value(default, scope)
                value = OMITTED if is_open and (value is None or value == [] or value == {}) else value
            if value is OMITTED and (is_open or self.program.is_python):
                value = changed(self.unknown(target.at), native=None)
            self._assign(target, value, scope, True)
        if function.more_keywords:
            more = Placeholder(f"${{{function.more_keywords}}}", function.at.span)
            scope[function.more_keywords] = Entries(keywords | (spread(more) if is_open else {}), keywords.span)
