"""The values, definitions and names in a unit's code, gathered once for all the checks."""

import ast
import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from surfex.review.contradiction.code_values import CodeValue, code_values
from surfex.review.contradiction.constants import ConstantEvaluator, is_number
from surfex.review.contradiction.parsed_code import NodeInFile, ParsedCode
from surfex.review.contradiction.vocabulary import vocabulary
from surfex.runs.trials.syntax import DefinitionNode, Function, assignments


class CodeFacts:
    def __init__(self, parsed: ParsedCode) -> None:
        self.parsed, self.constants = parsed, ConstantEvaluator(parsed)
        self.own = {site.node for site in parsed.own}
        self.single_values = code_values(parsed.reached, self.constants)
        self.vocabulary = vocabulary({site.trail[0]: None for site in parsed.reached})
        self.definitions: dict[str, list[NodeInFile]] = {}
        for site in parsed.reached:
            if isinstance(site.node, DefinitionNode):
                self.definitions.setdefault(site.node.name, []).append(site)
        self._scope = cache(self._reach)

    @cached_property
    def topics(self) -> set[str]:
        """The names of the definitions that a sentence can be about.

        A sentence that names `TooLong` is about the code that raises it, so errors and empty
        classes are left out.
        """
        topics = set()
        for name, (first, *_) in self.definitions.items():
            nodes = (site.node for site in first.inside())
            has_content = any(assignments(node) or isinstance(node, Function) for node in nodes)
            if has_content and not name.endswith(("Error", "Exception")):
                topics.add(name)
        return topics

    @cached_property
    def values(self) -> list[Any]:
        """Every value that the code spells out or computes."""
        sites = (site for site in self.parsed.reached if isinstance(site.node, ast.expr))
        return self.constants.values_of(sites)

    @cached_property
    def numbers(self) -> set[float]:
        """Every number in the code, including those written inside strings."""
        texts = " ".join(value for value in self.values if isinstance(value, str))
        inside = map(float, re.findall(r"\d{1,15}(?:\.\d+)?", texts))
        return {*filter(is_number, self.values), *inside}

    def scope(self, topics: Sequence[str]) -> dict[ast.AST, NodeInFile]:
        """The nodes of these definitions and of what they use. With no topics, all the code."""
        return self._scope(tuple(topics))

    def label(self, actual: CodeValue) -> str:
        """A value's name in a message: the constant that it comes from, or else its place."""
        origin = actual.constant.origin
        name = actual.constant.names[-1] if actual.constant.names else actual.name
        if origin.function or not name.isidentifier():
            return f"`{name}` in `{self.qualified(origin)}`"
        return f"`{self.qualified(origin)}.{name}`"

    def qualified(self, site: NodeInFile) -> str:
        return ".".join((self.parsed.module_name(site.path), *site.owners)).lstrip(".")

    def _reach(self, topics: tuple[str, ...]) -> dict[ast.AST, NodeInFile]:
        start: list[NodeInFile] = []
        for name in topics:
            for definition in self.definitions[name]:
                start += definition.inside()
        sites = self.parsed.reach(start) if start else self.parsed.reached
        scope = {site.node: site for site in sites}
        # A class's fields and constructor bear on each of its methods.
        classes = set[ast.AST]().union(*map(_classes_around, sites))
        for site in self.parsed.reached:
            if _is_field_or_constructor(site) and classes & _classes_around(site):
                scope[site.node] = site
        return scope


def _classes_around(site: NodeInFile) -> set[ast.AST]:
    return {node for node in (*site.trail, site.node) if isinstance(node, ast.ClassDef)}


def _is_field_or_constructor(site: NodeInFile) -> bool:
    function = site.node if isinstance(site.node, Function) else site.function
    return not function or function.name in ("__init__", "__post_init__")
