"""Normalizes Elixir much as the compiler quotes it, so that `mix format` changes nothing."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from surfex.scan.treesitter.elixir import forms
from surfex.scan.treesitter.elixir.forms import Head, Pair, bare, called, operator
from surfex.scan.treesitter.elixir.scope import DIRECTIVES, ElixirScope, bound_by
from surfex.scan.treesitter.facts import Reference, defined
from surfex.scan.treesitter.syntax import field, named, search, text
from surfex.scan.treesitter.writer import Writer, group

USING, STRUCT = "__using__/1", "__struct__/0"

_SEE_NAMES = ("binding", "var!", "quote", "unquote", "unquote_splicing")
_BINDING = ("=", "<-", "->")
_PLAIN_SIGILS = set("cCsSrRwWDTNU")
_COMPONENT = re.compile(r"<\.(\w+)")


def setup_key(owner: str) -> str:
    return f"{owner}.setup"


class ElixirWriter(Writer):
    def __init__(self, path: str, scope: ElixirScope) -> None:
        super().__init__(path)
        self.scope = scope
        self._variables: set[str] = set()

    def hide_variables(self, clause: Node, patterns: list[Node]) -> None:
        """Has a clause's variables written as numbers, unless a macro can see their names."""
        if not search(clause, _sees_names):
            patterns = [*patterns, *_patterns(clause)]
            self._variables = {name for pattern in patterns for name in bound_by(pattern)}

    def clause(self, node: Node, head: Head) -> str:
        """All of a `def` but its name."""
        self.hide_variables(node, head.parameters)
        written = group("(", *self.each(head.parameters), ")"), *self.each(head.guards)
        options = self.keywords(forms.split(node)[1])
        return group(called(node), *written, options, self._delegation(node, head))

    def _delegation(self, node: Node, head: Head) -> str:
        for target in forms.option(node, "to") if called(node) == "defdelegate" else ():
            name = next(map(_function_name, forms.option(node, "as")), head.name)
            function, module = f"{name}/{len(head.parameters)}", self.scope.module_named(target)
            return self.refer(Reference("name", function, (module,))) if module else function
        return ""

    def body(self, expressions: list[Node]) -> str:
        written = list(filter(None, self.each(expressions)))
        return written[0] if len(written) == 1 else group("(", *written, ")")

    def keywords(self, pairs: list[Pair]) -> str:
        entries = [
            group(repr(key) if isinstance(key, str) else self.write(key), ":", self.body(value))
            for key, value in pairs
        ]
        return group("[", *entries, "]") if entries else ""

    def arguments(self, call: Node) -> str:
        positional, options = forms.split(call)
        return group("(", *self._sequence(positional), self.keywords(options), ")")

    def _sequence(self, nodes: list[Node]) -> list[str]:
        """Arguments or elements. `Module, :name, [a, b]` among them names a function."""
        written = self.each(nodes)
        for first, name, values in zip(nodes, nodes[1:], nodes[2:], strict=False):
            module = (
                name.type == "atom" and values.type == "list" and self.scope.module_named(first)
            )
            if module:
                function = f"{text(name)[1:]}/{len(named(values))}"
                written.append(self.refer(Reference("maybe", function, (module,))))
        return written

    def visit_block(self, node: Node) -> str:
        return self.body(named(node))

    visit_body = visit_interpolation = visit_block

    def visit_keywords(self, node: Node) -> str:
        return self.keywords(forms.pairs(node) or [])

    visit_do_block = visit_keywords

    def visit_list(self, node: Node) -> str:
        if (pairs := forms.pairs(node)) is not None:
            return self.keywords(pairs)
        inner = named(node)
        tail = "|" * bool(inner and inner[-1].type == "keywords")  # `[a, b: 1]` holds no list
        return group("[", *self.each(inner), tail, "]")

    def visit_tuple(self, node: Node) -> str:
        return group("{", *self._sequence(named(node)), "}")

    def visit_arguments(self, node: Node) -> str:
        return group("(", *self.each(named(node)), ")")

    def visit_struct(self, node: Node) -> str:
        """The compiler copies a struct's defaults into each `%Name{}`."""
        module = self.scope.module_named(named(node)[0])
        fields = self.refer(Reference("maybe", STRUCT, (module,))) if module else ""
        return group(self.plain(node), fields)

    def visit_map_content(self, node: Node) -> str:
        return group(*self.each(named(node)))

    def visit_stab_clause(self, node: Node) -> str:
        left = self.write(node.child_by_field_name("left")) or group("(", ")")
        return group(left, "->", self.write(node.child_by_field_name("right")))

    def visit_identifier(self, node: Node) -> str:
        name = text(node)
        if name == "__MODULE__":
            return self.visit_alias(node)
        if name in self._variables:
            return self.local(name)
        key = self.scope.values.get(name)
        return group(name, self.refer(defined(key)) if key else "")

    def visit_alias(self, node: Node) -> str:
        module = self.scope.module_named(node)
        return self.refer(Reference("name", "", (module,))) if module else self.plain(node)

    visit_dot = visit_alias

    def visit_call(self, node: Node, piped: int = 0) -> str:
        name = called(node)
        if name in (*DIRECTIVES, "use"):
            return self._directive(node)
        arity = len(forms.arguments(node)) + piped
        callee = self._callee(field(node, "target"), arity)
        if callee is not None:
            return group(callee, self.arguments(node))
        # `map.key` and `module.function()` differ only in their parentheses.
        target, is_call = field(node, "target"), piped or len(named(node)) > 1
        return group(self._dotted(target), self.arguments(node) if is_call else "")

    def _callee(self, target: Node, arity: int) -> str | None:
        if target.type == "identifier":
            return self.refer(self.scope.call(text(target), arity))
        inner = named(target) if target.type == "dot" else []
        if len(inner) == 2 and (module := self.scope.module_named(inner[0])):
            return self.refer(Reference("name", f"{_function_name(inner[1])}/{arity}", (module,)))
        return None

    def _dotted(self, target: Node) -> str:
        if target.type != "dot":
            return self.write(target)
        value, *name = named(target)
        return group(self.write(value), ".", *map(_function_name, name))

    def _directive(self, node: Node) -> str:
        verb, modules = called(node), self.scope.modules_in(node)
        if verb == "use":
            uses = [self.refer(Reference("name", USING, (module,))) for module in modules]
            uses += [self.refer(defined(setup_key(module))) for module in modules]
        else:
            uses = [self.refer(Reference("module", verb, (module,))) for module in modules]
        self.omit(*forms.split(node)[0][: bool(modules)])
        written = group(verb, *uses, self.arguments(node))
        self.scope = self.scope.after(node)
        return written

    def visit_unary_operator(self, node: Node) -> str:
        sign, operand = operator(node), bare(named(node)[0])
        if sign == "@" and operand.type == "identifier":
            key = self.scope.values.get(f"@{text(operand)}")
            return self.refer(defined(key)) if key else f"@{text(operand)}"
        if sign == "@" and (name := called(operand)):
            return "" if name in forms.DOCUMENTATION else group("@", name, self.arguments(operand))
        return group(sign, (sign == "&" and self._captured(operand)) or self.write(operand))

    def _captured(self, operand: Node) -> str | None:
        """The function in `&name/2` or `&Module.name/2`."""
        if operator(operand) != "/" or not (arity := text(field(operand, "right"))).isdecimal():
            return None
        left = bare(field(operand, "left"))
        if left.type == "call" and not forms.arguments(left):
            left = field(left, "target")
        return self._callee(left, int(arity)) if left.type != "call" else None

    def visit_binary_operator(self, node: Node) -> str:
        sign, right = operator(node), bare(field(node, "right"))
        left = self.write(field(node, "left"))
        if sign == "|>" and right.type == "call":
            return group(left, sign, self.visit_call(right, piped=1))
        if sign == "|>" and right.type == "identifier":
            return group(left, sign, group(self._callee(right, 1) or "", group("(", ")")))
        if sign == "not in":
            return group("not", group(left, "in", self.write(right)))
        is_segment = sign == "::" and _is_in_bitstring(node)
        return group(left, sign, self._modifier(right) if is_segment else self.write(right))

    def _modifier(self, node: Node) -> str:
        """The `binary-size(n)` of a segment. A lone name may be a type or a variable."""
        if operator(node) == "-" and node.type == "binary_operator":
            return group(*[self._modifier(bare(each)) for each in named(node)])
        name = text(node) if node.type == "identifier" else called(node)
        if not name:
            return self.write(node)
        variable = self.local(name) if name in self._variables else ""
        return group(name, variable, *self.each(forms.arguments(node)))

    def _quoted(self, node: Node, mark: str, raw: str) -> str:
        inner = [each for each in named(node) if each.type == "interpolation"]
        for word in raw.split() if mark in ("~w", "~W") else [raw]:
            self.note_string(word)
        return group(mark + repr(raw), *self.each(inner))

    def visit_string(self, node: Node, mark: str = "") -> str:
        return self._quoted(node, mark, forms.without_escaped_quotes(forms.content(node)))

    def visit_charlist(self, node: Node) -> str:
        return self.visit_string(node, "~c")

    def visit_quoted_atom(self, node: Node) -> str:
        return self.visit_string(node, ":")

    visit_quoted_keyword = visit_quoted_atom

    def visit_atom(self, node: Node) -> str:
        return f":{text(node)[1:]!r}"

    def visit_sigil(self, node: Node) -> str:
        name, *rest = named(node)
        if text(name) == "c":
            return self.visit_charlist(node)
        modifiers = [text(each) for each in rest if each.type == "sigil_modifiers"]
        raw = forms.content(node)
        calls = [] if text(name) in _PLAIN_SIGILS else [(f"sigil_{text(name)}", 2)]
        calls += [(component, 1) for component in _COMPONENT.findall(raw) if text(name) == "H"]
        uses = [self.refer(self.scope.call(*call)) for call in calls]
        return group(self._quoted(node, f"~{text(name)}", raw), *modifiers, *uses)

    def visit_integer(self, node: Node) -> str:
        return text(node).replace("_", "").lower()

    visit_float = visit_integer


def _function_name(node: Node) -> str:
    return forms.value_of(node) or text(node)


def _is_in_bitstring(node: Node) -> bool:
    outer = node.parent
    while outer and (outer.type == "block" or operator(outer) == "<-"):
        outer = outer.parent
    return outer is not None and outer.type == "bitstring"


def _sees_names(node: Node) -> bool:
    is_template = node.type == "sigil_name" and text(node) not in _PLAIN_SIGILS
    return is_template or (node.type == "identifier" and text(node) in _SEE_NAMES)


def _patterns(clause: Node) -> Iterator[Node]:
    pending = [clause]
    for node in pending:
        pending += node.named_children
        binds = node.type in ("stab_clause", "binary_operator") and operator(node) in _BINDING
        if binds and (left := node.child_by_field_name("left")):
            yield left
