"""The tests of a file, in the shape that Vitest, `node:test`, Jest and Mocha share."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import filterfalse
from typing import NamedTuple

from tree_sitter import Node

from surfex.scan.treesitter.facts import ANY_TEXT, NESTED, UNIQUE, Definition, Reference, defined
from surfex.scan.treesitter.syntax import field, named, search, text
from surfex.scan.treesitter.tags import TagComments, Tags
from surfex.scan.treesitter.typescript import forms
from surfex.scan.treesitter.typescript.block import Block
from surfex.scan.treesitter.typescript.writer import ScriptWriter
from surfex.scan.treesitter.writer import group

SETUP = "(set-up)"

_KINDS = {
    **dict.fromkeys(("test", "it", "xit", "xtest", "fit", "specify"), "test"),
    **dict.fromkeys(("describe", "suite", "context", "xdescribe", "fdescribe"), "group"),
}
_NODES_TEST = [Reference("name", name, ("node:test",)) for name in ("default", "")]
_SELECTING = ("skip", "only", "todo", "skipIf", "runIf")  # whether it runs, not what it checks
_FAILING = ("fails", "failing", "expectFailure")
_MODIFIERS = (*_SELECTING, *_FAILING, "each", "for", "concurrent", "sequential", "shuffle")
_SKIPPING = ("skip", "todo", *_FAILING)
_HOOK = re.compile(r"(\w+\.)?(before|after)(Each|All)?\(")
_PLACEHOLDER = re.compile(r"%[sdifjoOp#$]|\$[\w.#]*[\w#]")
_ERASED = ("interface_declaration", "type_alias_declaration")
_IGNORED = (*_ERASED, "empty_statement", "ambient_declaration")


class _Registration(NamedTuple):
    """A call such as `test.each(table)("name", body)`."""

    kind: str
    root: Node
    modifiers: list[tuple[str, Node | None]]  # each with its arguments


class _Group(NamedTuple):
    block: Block
    titles: tuple[str, ...]
    uses: tuple[str, ...]  # the keys of the set-up, loops and conditions that its tests are under
    tags: Tags
    names: tuple[str, ...] = ()  # as `titles`, but with the name of what gives a computed one
    skips: tuple["_Skip", ...] = ()
    is_focused: bool = False  # by an `only`


class _Skip(NamedTuple):
    text: str
    always: bool


class Suite:
    """Reads a block's statements. Each that is no test is set-up for the block's tests."""

    def __init__(self, block: Block, comments: TagComments) -> None:
        self._comments = comments
        self._extended: set[str] = set()
        self._tests: list[tuple[Definition, _Group]] = []
        self._top = _Group(block, (), (block.key(SETUP),), Tags())

    def read(self, statement: Node, span: Node, within: _Group | None = None) -> None:
        within = within or self._top
        if statement.type in _IGNORED:
            return
        if within.block.define(statement, span):
            self._note_extensions(statement, within.block.names)
            return
        names = within.block.names
        inner = search(statement, lambda node: self._is_test_or_group(node, names))
        if not inner:
            writer = within.block.writer()
            written, runs = writer.write(statement), not _HOOK.match(text(statement))
            within.block.add(writer, SETUP, "setup", statement, written, runs_on_load=runs)
            call = _awaited(statement) if statement.type == "expression_statement" else statement
            if (found := self._registration(call, names)) and found.kind == "test":
                self._register(call, within)
        for call in inner:
            alone = statement.type == "expression_statement" and _awaited(statement) == call
            self._register(
                call, within if alone else self._within_loop(statement, inner, call, within)
            )

    def finish(self) -> None:
        """Applies what depends on the file's other tests: `only`, and ids that collide."""
        # `node:test` obeys an `only` just under `--test-only`.
        uses_node_test = any(each.via == ("node:test",) for each in self._top.block.names.values())
        if not uses_node_test and any(within.is_focused for _, within in self._tests):
            for test in (test for test, within in self._tests if not within.is_focused):
                test.skip, test.always_skips = f"{test.skip} only", True
        namesakes = defaultdict(set)
        for test, within in self._tests:
            namesakes[test.name].add(within.names)
        for test, within in self._tests:
            if len(namesakes[test.name]) > 1:  # as under `describe(send)` and `describe(recv)`
                test.other_keys, test.name = (
                    (test.name,),
                    f"{test.path}::{NESTED.join(within.names)}",
                )
                test.key = f"{test.name}()"

    def _is_test_or_group(self, node: Node, names: Mapping[str, Reference]) -> bool:
        """Whether it is a test or a group that the versions of its neighbours leave out.

        Recorded versions count a `test.expectFailure(...)` as set-up, so it must stay in them.
        """
        found = self._registration(node, names)
        return found is not None and all(name != "expectFailure" for name, _ in found.modifiers)

    def _note_extensions(self, statement: Node, names: Mapping[str, Reference]) -> None:
        """`const mine = test.extend(...)` makes another name for `test`."""
        for declarator in forms.declarators(statement):
            value = declarator.child_by_field_name("value")
            callee = forms.value_of(value).child_by_field_name("function") if value else None
            root, _, last = forms.dotted(callee).partition(".") if callee else ("", "", "")
            if last == "extend" and self._kind(root, names) == "test":
                self._extended.add(text(field(declarator, "name")))

    def _kind(self, name: str, names: Mapping[str, Reference]) -> str | None:
        meaning = names.get(name)
        original = meaning.name if meaning and meaning.kind == "name" else name
        is_test = name in self._extended or meaning in _NODES_TEST
        if not is_test and meaning and meaning.kind == "defined":
            return None  # the file's own function of that name
        return "test" if is_test else _KINDS.get(original) or _KINDS.get(name)

    def _registration(self, call: Node, names: Mapping[str, Reference]) -> _Registration | None:
        if call.type != "call_expression" or not (arguments := forms.arguments(call)):
            return None
        modifiers: list[tuple[str, Node | None]] = []
        root, members = forms.chain(field(call, "function"))
        while root.type == "call_expression":
            table, later = field(root, "arguments"), members
            root, members = forms.chain(field(root, "function"))
            modifiers[:0] = [*((name, table) for name in members[-1:]), *((n, None) for n in later)]
            members = members[:-1]
        modifiers[:0] = [(name, None) for name in members]
        kind = self._kind(text(root), names) if root.type == "identifier" else None
        if kind and modifiers and modifiers[0][0] in _KINDS:  # `test.describe`
            kind = _KINDS[modifiers.pop(0)[0]]
        has_body = len(arguments) > 1 or arguments[0].type in (*forms.FUNCTIONS, "string")
        known = all(name in _MODIFIERS for name, _ in modifiers)
        return _Registration(kind, root, modifiers) if kind and known and has_body else None

    def _within_loop(
        self, statement: Node, inner: list[Node], call: Node, within: _Group
    ) -> _Group:
        """The group for a test inside a loop or a condition, whose text is its set-up."""
        writer, name = within.block.writer(), f"(loop){UNIQUE}{call.start_byte}"
        within.block.add(writer, name, "setup", statement, writer.around(statement, inner, call))
        skips = [_Skip("if", False)] if _is_conditional(call, statement) else []
        uses = (*within.uses, within.block.key(name))
        return within._replace(uses=uses, skips=(*within.skips, *skips))

    def _register(self, call: Node, within: _Group) -> None:
        registration = self._registration(call, within.block.names)
        assert registration
        arguments, writer = forms.arguments(call), within.block.writer()
        title = _title(arguments[0], any(n in ("each", "for") for n, _ in registration.modifiers))
        rest = arguments if arguments[0].type in forms.FUNCTIONS else arguments[1:]
        is_focused = text(registration.root) in ("fit", "fdescribe")
        is_focused |= any(name == "only" for name, _ in registration.modifiers)
        within = within._replace(
            titles=(*within.titles, title),
            names=(*within.names, _name_of(arguments[0], within.block) or title),
            skips=(*within.skips, *_skips(registration, rest, within.block)),
            is_focused=within.is_focused or is_focused,
        )
        if registration.kind == "group":
            self._group(call, registration, rest, within)
            return
        written = _registration_text(writer, registration, rest, within)
        tags = self._comments.take(_statement_of(call), call.end_byte).under(within.tags)
        id = f"{within.block.path}::{NESTED.join(within.titles)}"
        test = writer.define(f"{id}()", id, "test", call, written, **tags.facts())
        test.skip = group(*(skip.text for skip in within.skips))
        test.always_skips = any(skip.always for skip in within.skips)
        within.block.definitions.append(test)
        self._tests.append((test, within))

    def _group(self, call: Node, head: _Registration, rest: list[Node], outer: _Group) -> None:
        bodies = [field(each, "body") for each in rest if each.type in forms.FUNCTIONS]
        tags = self._comments.take(_statement_of(call), call.start_byte).under(outer.tags)
        block, writer = outer.block.inner(call.start_byte), outer.block.writer()
        has_table = any(table for name, table in head.modifiers if name not in _SELECTING)
        if has_table:  # a plain group adds nothing, so a test may move between groups
            writer.keeps_names = True
            writer.omit(*bodies)
            block.add(
                writer,
                SETUP,
                "setup",
                call,
                _registration_text(writer, head, rest, outer._replace(uses=())),
            )
        within = outer._replace(block=block, uses=(*outer.uses, block.key(SETUP)), tags=tags)
        for body in bodies:
            statements = named(body) if body.type == "statement_block" else [body]
            for statement in statements:
                block.declare(statement)
            for statement in statements:
                self.read(statement, statement, within)


def _registration_text(
    writer: ScriptWriter, call: _Registration, rest: list[Node], within: _Group
) -> str:
    """The text of a `test(...)` call, less its title and what only decides whether it runs."""
    meaning = within.block.names.get(text(call.root))
    is_ours = meaning and (meaning.kind == "defined" or meaning.via[0].startswith("."))
    written = [writer.write(call.root)] if is_ours else []
    for name, table in call.modifiers:
        written += [] if name in _SELECTING else [name, writer.write(table)]
    for node in rest:
        is_options = node.type == "object"
        written += writer.each(
            filterfalse(_is_selecting_option, named(node)) if is_options else [node]
        )
    writer.references += map(defined, within.uses)
    return group(*written)


def _skips(call: _Registration, rest: list[Node], block: Block) -> Iterator[_Skip]:
    """What skips a test or a group, or expects it to fail."""
    if text(call.root) in ("xit", "xtest", "xdescribe"):
        yield _Skip("skip", True)
    # `test.skip(...)` and `test("a", {skip: true}, ...)` mean the same.
    modifiers = [*call.modifiers]
    for node in rest:
        for option in named(node) if node.type == "object" else ():
            name = forms.key(option.child_by_field_name("key") or option) or ""
            modifiers.append((name, option.child_by_field_name("value") or option))
    for name, value in modifiers:
        if name in (*_SKIPPING, "skipIf", "runIf") and text(value) != "false":
            writer = block.writer()
            written = group(name, writer.write(value), *(it.name for it in writer.references))
            is_plain = value is None or value.type in ("true", "string")
            yield _Skip(written, name in _FAILING or (name in _SKIPPING and is_plain))


def _is_conditional(call: Node, statement: Node) -> bool:
    node: Node | None = call
    while node and node != statement.parent:
        if node.type in ("if_statement", "ternary_expression", "binary_expression"):
            return True
        node = node.parent
    return False


def _name_of(title: Node, block: Block) -> str:
    """`send` for the title `send` or `send.name`, if that is declared and no loop's variable."""
    name = forms.dotted(title).removesuffix(".name")
    return name if name.partition(".")[0] in block.names else ""


def _is_selecting_option(option: Node) -> bool:
    return forms.key(option.child_by_field_name("key") or option) in _SELECTING


def _awaited(statement: Node) -> Node:
    return forms.bare(named(statement)[0], ("await_expression", "parenthesized_expression"))


def _statement_of(call: Node) -> Node:
    while call.parent and call.parent.type in ("expression_statement", "await_expression"):
        call = call.parent
    return call


def _title(node: Node, has_rows: bool) -> str:
    if node.type == "binary_expression" and text(field(node, "operator")) == "+":
        return "".join(_title(forms.value_of(each), has_rows) for each in named(node))
    if node.type not in ("string", "template_string"):
        return ANY_TEXT
    raw = text(node)[1:-1] if node.type == "string" else forms.template(node, ANY_TEXT)
    title = forms.unescaped(raw).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _PLACEHOLDER.sub(ANY_TEXT, title).replace("%%", "%") if has_rows else title
