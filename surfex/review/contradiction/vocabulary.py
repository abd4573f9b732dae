"""All the names and strings in a unit's files, to tell whether the code has a word at all."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from surfex.review.stems import names_and_literals
from surfex.runs.trials.syntax import DefinitionNode, name_of, walk

_EXTERNAL = ast.Constant | ast.Attribute | ast.keyword | DefinitionNode


@dataclass
class Vocabulary:
    identifiers: set[str] = field(default_factory=set)
    # What a caller can see: attributes, keywords, definitions and the words of strings.
    external_names: set[str] = field(default_factory=set)
    raised: set[str] = field(default_factory=set)
    classes: dict[str, ast.ClassDef] = field(default_factory=dict)

    def __contains__(self, word: str) -> bool:
        return word in self.identifiers or word in self.external_names


def vocabulary(modules: Iterable[ast.AST]) -> Vocabulary:
    whole = Vocabulary()
    for part in map(_vocabulary_of, modules):
        for name, found in vars(part).items():
            getattr(whole, name).update(found)
    return whole


@lru_cache(64)
def _vocabulary_of(module: ast.AST) -> Vocabulary:
    found = Vocabulary()
    for node, trail in walk(module):
        for text in names_and_literals(node, deep=False):
            if not isinstance(node, ast.Constant):
                found.identifiers.add(text)
            # A name in an error message does not show that the code has such a field.
            if isinstance(node, _EXTERNAL) and ast.Raise not in map(type, trail):
                found.external_names.update((text, *re.findall(r"[\w-]+", text)))
        if isinstance(node, ast.ClassDef):
            found.classes[node.name] = node
        elif isinstance(node, ast.Raise):
            found.raised.add(name_of(node.exc))
    return found
