"""What the names mean at one place in an Elixir file."""

from dataclasses import dataclass, field, replace

from tree_sitter import Node

from surfex.scan.treesitter.elixir.forms import bare, called, operator, option, pairs, split
from surfex.scan.treesitter.facts import Reference
from surfex.scan.treesitter.syntax import named, text

USED = "use "  # before a module that was not imported but used, and so may import anything
DIRECTIVES = ("alias", "import", "require")

_ANY_ARITY = ("for", "with", "quote")  # their options may be one argument or two

# What needs no import, in Kernel or in a test. Libraries often have a `send` of another arity.
_ALWAYS_THERE = frozenset(
    """
    abs alias! apply assert assert_in_delta assert_raise assert_receive assert_received
    binary_part binary_slice binding bit_size byte_size case catch_error catch_exit catch_throw
    ceil cond dbg def defdelegate defexception defguard defguardp defimpl defmacro defmacrop
    defmodule defoverridable defp defprotocol defstruct describe destructure div doctest elem exit
    floor flunk for function_exported? get_and_update_in get_in hd if inspect is_atom is_binary
    is_bitstring is_boolean is_exception is_float is_function is_integer is_list is_map
    is_map_key is_nil is_non_struct_map is_number is_pid is_port is_reference is_struct is_tuple
    length macro_exported? make_ref map_size match? max min node on_exit pop_in put_elem put_in
    quote raise receive refute refute_in_delta refute_receive refute_received rem reraise round
    self send/2 setup setup_all spawn spawn_link spawn_monitor start_link_supervised!
    start_supervised start_supervised! stop_supervised stop_supervised! struct struct! super tap
    test then throw tl to_charlist to_string to_timeout trunc try tuple_size unless unquote
    unquote_splicing update_in use var! with
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True)
class ElixirScope:
    module: str = ""
    aliases: dict[str, str] = field(default_factory=dict)
    imported: dict[str, str] = field(default_factory=dict)  # by `only:`, as `name/arity`
    sources: tuple[str, ...] = ()  # the modules that are imported whole, or used
    values: dict[str, str] = field(default_factory=dict)  # keys, of `@attributes` and variables

    def module_named(self, node: Node) -> str | None:
        node = bare(node)
        if node.type == "alias":
            first, dot, rest = "".join(text(node).split()).partition(".")
            return (self.aliases.get(first, first) + dot + rest).removeprefix("Elixir.")
        if node.type == "dot" and len(inner := named(node)) == 2 and inner[1].type == "alias":
            outer = self.module_named(inner[0])
            return outer and f"{outer}.{''.join(text(inner[1]).split())}"
        if node.type == "identifier" and text(node) == "__MODULE__":
            return self.module
        return text(node) if node.type == "atom" else None

    def call(self, name: str, arity: int) -> Reference:
        """A call with no module. Its `via` is this module, then those that it may come from."""
        function = name if name in _ANY_ARITY else f"{name}/{arity}"
        if function in self.imported:
            return Reference("name", function, (self.imported[function],))
        is_common = name in _ALWAYS_THERE or function in _ALWAYS_THERE
        return Reference("member", function, (self.module, *(() if is_common else self.sources)))

    def after(self, directive: Node) -> "ElixirScope":
        """The scope that follows an `alias`, an `import`, a `require` or a `use`."""
        scope, verb = self, called(directive)
        for module in self.modules_in(directive):
            renamed = option(directive, "as")
            if renamed or verb == "alias":
                short = text(renamed[0]) if renamed else module.rpartition(".")[2]
                scope = scope.with_alias(short, module)
            elif only := _only(directive):
                scope = replace(scope, imported=scope.imported | dict.fromkeys(only, module))
            elif verb != "require" and not (verb == "use" and module == "ExUnit.Case"):
                source = USED * (verb == "use") + module
                scope = replace(scope, sources=tuple(sorted({*scope.sources, source})))
        return scope

    def modules_in(self, directive: Node) -> list[str]:
        """The module that a directive names, or the several in `Outer.{A, B}`."""
        for first in split(directive)[0][:1]:
            if first.type == "dot" and (inner := named(first))[-1].type == "tuple":
                outer = self.module_named(inner[0])
                return [f"{outer}.{text(each)}" for each in named(inner[-1]) if outer]
            return list(filter(None, [self.module_named(first)]))
        return []

    def with_alias(self, short: str, module: str) -> "ElixirScope":
        return replace(self, aliases={**self.aliases, short: module})

    def with_values(self, names: list[str], key: str) -> "ElixirScope":
        return replace(self, values=self.values | dict.fromkeys(names, key))


def _only(directive: Node) -> list[str]:
    listed = option(directive, "only") if called(directive) == "import" else []
    entries = (pairs(listed[0]) if listed else None) or []
    return [f"{name}/{text(arity[0])}" for name, arity in entries if arity]


def bound_by(pattern: Node) -> list[str]:
    """The variables that a pattern binds."""
    if pattern.type == "identifier":
        return [] if text(pattern) == "_" or text(pattern).startswith("__") else [text(pattern)]
    sign = operator(pattern)
    if pattern.type in ("call", "sigil") or sign in ("@", "^"):
        return []
    inner = named(pattern)[:1] if sign in ("::", "when", "\\\\") else named(pattern)
    return [name for each in inner for name in bound_by(each)]
