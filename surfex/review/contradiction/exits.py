"""The places where code raises an error, catches one, or returns a fallback instead of raising."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass

from surfex.review.contradiction.code_facts import CodeFacts
from surfex.review.contradiction.parsed_code import NodeInFile
from surfex.review.stems import Stems, stems, stems_of_code
from surfex.runs.trials.syntax import Function, name_of

UNKNOWN_ERROR = "BaseException"  # for a `raise` whose type the source does not tell

_BUILT_IN = {name for each in (builtins, str, list, dict, set) for name in dir(each)}
_INPUT_AND_OUTPUT = """open urlopen connect recv send sendall stat read_text read_bytes write_text
    write_bytes remove unlink rmdir mkdir makedirs rename listdir iterdir getsize copy copy2 run
    wait_for result"""
_OF_THE_SYSTEM = """OSError FileNotFoundError FileExistsError PermissionError TimeoutError
    ConnectionError ConnectionRefusedError"""
_OF_LIBRARIES = """JSONDecodeError TOMLDecodeError URLError HTTPError CalledProcessError
    TimeoutExpired FrozenInstanceError InvalidOperation ValidationError IntegrityError
    CancelledError"""
# What Python or a library raises with no `raise` in sight, by the names and the syntax that can.
_RAISED_IMPLICITLY: dict[str, tuple[str, tuple[type[ast.AST], ...]]] = {
    "KeyError": ("pop remove popitem format", (ast.Subscript,)),
    "IndexError": ("pop popleft choice", (ast.Subscript,)),
    "LookupError": ("pop encode decode", (ast.Subscript,)),
    "ZeroDivisionError": ("divmod", (ast.Div, ast.FloorDiv, ast.Mod)),
    "StopIteration": ("next", ()),
    "AttributeError": ("getattr dataclass property NamedTuple", ()),
    **dict.fromkeys(_OF_THE_SYSTEM.split(), (_INPUT_AND_OUTPUT, ())),
    "ValueError": ("int float index remove max min loads load strptime fromisoformat split", ()),
}


@dataclass(eq=False)
class Exit:
    site: NodeInFile
    raises: str | None  # None for a return
    error_types: frozenset[str]  # the type that it raises, and its bases
    stems: Stems  # of its conditions and its message
    catches: frozenset[str]  # the errors of the `except` that it is in, or that it suppresses

    @property
    def is_stub(self) -> bool:
        """Whether it is the `raise NotImplementedError` of a method that is to be overridden."""
        return self.raises == "NotImplementedError" and self.site.trail[-1] is self.site.function

    def is_a(self, error: str) -> bool:
        return error in self.error_types or self.raises == UNKNOWN_ERROR


def exits(code: CodeFacts) -> Iterator[Exit]:
    for site in code.parsed.reached:
        handler = next((n for n in reversed(site.trail) if type(n) is ast.ExceptHandler), None)
        caught = frozenset(_names(handler.type) if handler else ())
        for name in _errors_raised(site.node, caught):
            yield Exit(site, name, frozenset(ancestry(name, code)), _condition_stems(site), caught)
        if isinstance(site.node, ast.Return) and _returns_fallback(site):
            yield Exit(site, None, frozenset(), _condition_stems(site), caught)
        elif isinstance(site.node, ast.Call) and name_of(site.node) == "suppress":
            yield Exit(
                site,
                None,
                frozenset(),
                _condition_stems(site),
                frozenset(map(name_of, site.node.args)),
            )


def is_error(name: str, code: CodeFacts) -> bool:
    return name.endswith(("Error", "Exception")) or UNKNOWN_ERROR in ancestry(name, code)


def is_undefined(error: str, code: CodeFacts) -> bool:
    """Whether neither the code, nor Python, nor a common library has an error of this name."""
    return error not in {*_BUILT_IN, *_OF_LIBRARIES.split(), *code.vocabulary.identifiers}


def may_raise_implicitly(error: str, sites: list[NodeInFile], code: CodeFacts) -> bool:
    """Whether this code may raise an error that none of its `raise` statements names."""
    names, syntax = _RAISED_IMPLICITLY.get(error, ("", ()))
    for node, _, _ in sites:
        if name_of(node) in names.split() or isinstance(getattr(node, "op", node), syntax):
            return True
    is_ours = error in code.vocabulary.classes or error in _BUILT_IN
    return not (is_ours or is_undefined(error, code)) and calls_unseen_code(sites, code)


def calls_unseen_code(sites: list[NodeInFile], code: CodeFacts) -> bool:
    """Whether this code calls something that is neither built in nor in the parsed code."""
    called = {name_of(site.node) for site in sites if isinstance(site.node, ast.Call)}
    return bool(called - _BUILT_IN - code.definitions.keys())


def _names(node: ast.expr | None) -> list[str]:
    return [name_of(each) for each in getattr(node, "elts", [node])] if node else [UNKNOWN_ERROR]


def _errors_raised(node: ast.AST, caught: frozenset[str]) -> list[str]:
    match node:
        case ast.Raise(exc=None) if caught and "Exception" not in caught:
            return sorted(caught)
        case ast.Raise(exc=error):
            return [name_of(error) if name_of(error)[:1].isupper() else UNKNOWN_ERROR]
        case ast.Assert():
            return ["AssertionError"]
        case ast.Call(args=[_, category]) if name_of(node) == "warn":
            return [name_of(category)]
        case ast.Call(func=ast.Attribute(value=ast.Name(id="sys"), attr="exit")):
            return ["SystemExit"]
    return []


def ancestry(name: str, code: CodeFacts, depth: int = 10) -> Iterator[str]:
    """An error's name, then those of its bases."""
    yield name
    if isinstance(builtin := getattr(builtins, name, None), type):
        yield from (each.__name__ for each in builtin.__mro__)
    if depth and (defined := code.vocabulary.classes.get(name)):
        for base in defined.bases:
            yield from ancestry(name_of(base), code, depth - 1)


def _returns_fallback(site: NodeInFile) -> bool:
    """Whether a `return` is in a guard or an `except`, or gives the result of a `.get()`."""
    value = getattr(site.node, "value", None)
    if isinstance(site.trail[-1], ast.ExceptHandler):
        return not isinstance(value, ast.Call) or hasattr(builtins, name_of(value))
    is_fixed = isinstance(value, ast.Constant | ast.List | ast.Dict | ast.UnaryOp | None)
    return (is_fixed and isinstance(site.trail[-1], ast.If)) or name_of(value) == "get"


def _condition_stems(site: NodeInFile) -> Stems:
    """The stems of an exit's message and of the conditions that lead to it."""
    block = site.trail[-1].body if isinstance(site.trail[-1], ast.If) else []
    # The message may be built by the statement before the `raise`.
    found = stems_of_code(site.node, *(block[-2:] if site.node in block else ()))
    for node in reversed(site.trail):
        if isinstance(node, Function):
            break
        if isinstance(node, ast.If | ast.ExceptHandler):
            condition = node.test if isinstance(node, ast.If) else node.type
            found |= stems_of_code(condition) | stems(_prose_for(condition))
    return found - stems("error value")


def _prose_for(condition: ast.expr | None) -> str:
    """The words that a spec tends to use for a condition."""
    match condition:
        case ast.Compare(ops=[ast.NotIn()] | [ast.Is()]):
            return "missing"
        case ast.Compare(ops=[ast.In()]):
            return "duplicate"
        case ast.Compare(ops=[ast.Lt() | ast.LtE()], comparators=[ast.Constant(value=0 | 1)]):
            return "negative zero positive below"
        case ast.Compare(ops=[ast.Gt() | ast.GtE()]):
            return "more exceed over large"
        case ast.UnaryOp(operand=ast.Name() | ast.Attribute()):
            return "empty"
        case ast.UnaryOp(operand=ast.Call(func=ast.Name(id="isinstance"))):
            return "type non"
    return ""
