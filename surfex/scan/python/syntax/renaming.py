"""Undoing a rename in a test's tree, wherever the name is not an import to be resolved."""

import ast
from dataclasses import dataclass

from surfex.scan.python.facts import last
from surfex.scan.python.syntax.values import dotted

_TAKE_A_NAME = ("setattr", "getattr", "hasattr", "delattr", "object", "spy")
_LITERALS = (ast.Constant, ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)


@dataclass(frozen=True)
class Renaming:
    old: str
    new: str
    is_member: bool  # of a class, so that it may be taken from any object

    def __call__(self, tree: ast.Module) -> None:
        old, new = last(self.old), last(self.new)
        literals = _literal_names(tree)
        for node in ast.walk(tree):
            match node:
                case ast.Constant(str(text)) if f"{text}.".startswith(f"{self.new}."):
                    node.value = self.old + text.removeprefix(self.new)
                case ast.Call(func, [_, ast.Constant(value) as name, *_]) if value == new:
                    if last(dotted(func)) in _TAKE_A_NAME:
                        name.value = old
                case ast.Attribute(value, attribute) if attribute == new and self.is_member:
                    if not isinstance(value, _LITERALS) and dotted(value) not in literals:
                        node.attr = old
                case ast.ClassDef(body=body) if self.is_member:
                    for method in body:
                        if isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef):
                            method.name = old if method.name == new else method.name


def _literal_names(tree: ast.Module) -> set[str]:
    """The names that hold nothing but builtin values, whose methods are not ours."""
    literal: dict[str, bool] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and (name := dotted(node.targets[0])):
            literal[name] = literal.get(name, True) and isinstance(node.value, _LITERALS)
    return {name for name, is_literal in literal.items() if is_literal}
