"""The attributes that are about the next definition: `@doc`, `@impl` and ExUnit's tags."""

from dataclasses import dataclass, field

from tree_sitter import Node

from surfex.scan.treesitter.elixir import forms
from surfex.scan.treesitter.elixir.forms import Pair
from surfex.scan.treesitter.syntax import UnreadableTag, text
from surfex.scan.treesitter.tags import Tags

_NOT_IN_VERSION = ("verifies", "deviation", "skip")


@dataclass
class PendingAttributes:
    shared: list[Pair] = field(default_factory=list)  # the module's tags, then the group's
    own: list[Pair] = field(default_factory=list)
    hidden: bool = False
    is_callback: bool = False

    def inner(self) -> "PendingAttributes":
        return PendingAttributes([*self.shared])

    def note(self, name: str, value: list[Node]) -> bool:
        """Records an attribute, and returns whether it is a tag."""
        if name == "doc" and value and forms.pairs(value[0]) is None:
            self.hidden = text(value[0]) == "false"
        self.is_callback |= name == "impl"
        if name not in ("tag", "describetag", "moduletag"):
            return False
        tags = self.own if name == "tag" else self.shared
        tags += [pair for each in value for pair in _as_pairs(each)]
        return True

    def take_documentation(self) -> tuple[bool, bool]:
        """Whether the next function is hidden, and whether it is a callback."""
        taken = self.hidden, self.is_callback
        self.hidden = self.is_callback = False
        return taken

    def skips(self) -> list[Node]:
        """The value of the next test's last `skip` tag, unless that is false."""
        values = [value[0] for key, value in (*self.shared, *self.own) if key == "skip"]
        return [value for value in values[-1:] if text(value) not in ("false", "nil")]

    def take_tags(self) -> tuple[Tags, list[Pair]]:
        """The next test's tags: Surfex's own, and the others, which go into its version."""
        pairs, self.own = [*self.shared, *self.own], []
        verifies, deviations = _values_of("verifies", pairs), _values_of("deviation", pairs)
        tags = Tags(tuple(dict.fromkeys(verifies)), deviations[-1] if deviations else None)
        return tags, [pair for pair in pairs if pair[0] not in _NOT_IN_VERSION]


def _values_of(tag: str, pairs: list[Pair]) -> list[str]:
    values = []
    for key, value in pairs:
        if key == tag:
            values += _words(value[0])
    return values


def _as_pairs(value: Node) -> list[Pair]:
    """`@tag key: value`, `@tag :key`, or something that is computed."""
    pairs = forms.pairs(value)
    return [(forms.value_of(value) or "", [value])] if pairs is None else pairs


def _words(node: Node) -> list[str]:
    values = [forms.value_of(each) for each in forms.elements(node)]
    if any(not value or "\0" in value for value in values):
        raise UnreadableTag(node, "cannot read this tag: write a string, or a list of strings")
    words = list(filter(None, values))
    return words[0].split() if text(node).startswith(("~w", "~W")) else words
