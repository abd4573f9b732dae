"""Which functions `go test` runs, and what keeps it from running them."""

import re
from posixpath import basename

from tree_sitter import Node

from surfex.scan.treesitter.go.writer import statements, type_name
from surfex.scan.treesitter.syntax import field, named, search, text

# What testify calls around each method of a suite.
SUITE_HOOKS = (
    *("SetupSuite", "SetupTest", "SetupSubTest", "BeforeTest"),
    *("AfterTest", "TearDownSubTest", "TearDownTest", "TearDownSuite"),
)

_SKIP = re.compile(r"\w+(\.T\(\))?\.Skip(f|Now)?")
_OUTPUT = re.compile(r"(?i)\s*(unordered )?output:")
_PLATFORM = re.compile(
    r".+_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris"
    r"|wasip1|windows|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)_test\.go"
)


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go")


def is_test(function: Node) -> bool:
    """By the rule of `go test`: `Test`, no lower-case letter next, and one `*testing.T`."""
    return _has_form(function, "Test", r"\*(\w+\.)?T")


def is_fuzz_test(function: Node) -> bool:
    return _has_form(function, "Fuzz", r"\*(\w+\.)?F")


def is_suite_test(method: Node) -> bool:
    return _has_form(method, "Test", "")


def example_output(function: Node) -> str | None:
    """What an example must print: its last run of comments, if that starts with `Output:`."""
    if not _has_form(function, "Example", ""):
        return None
    comments = search(function, lambda node: node.type == "comment")
    last = comments[-1:]
    for comment in reversed(comments[:-1]):
        if comment.end_point.row + 1 < last[0].start_point.row:
            break
        last.insert(0, comment)
    output = "\n".join(re.sub(r"^//|^/\*|\*/$", "", text(comment)) for comment in last)
    lines = [line.strip() for line in output.strip().split("\n")]
    return "\n".join(lines) if _OUTPUT.match(output) else None


def opening_skip(function: Node) -> Node | None:
    """Its first statement, if that is `t.Skip()`, alone or under a plain `if`."""
    return next(filter(_only_skips, statements(function, "body")[:1]), None)


def platform_of(path: str) -> str:
    """The system or the processor that a test file's name restricts it to."""
    found = _PLATFORM.fullmatch(basename(path))
    return found[1] if found else ""


def _has_form(function: Node, prefix: str, parameters: str) -> bool:
    name = text(field(function, "name"))
    types = [type_name(field(each, "type")) or "?" for each in named(field(function, "parameters"))]
    is_named = name.startswith(prefix) and not name.removeprefix(prefix)[:1].islower()
    return is_named and re.fullmatch(parameters, ",".join(types)) is not None


def _only_skips(statement: Node) -> bool:
    if statement.type == "if_statement":
        inner = statements(statement, "consequence")
        return len(named(statement)) == 2 and len(inner) == 1 and _only_skips(inner[0])
    call = named(statement)[0] if statement.type == "expression_statement" else None
    return bool(call and _SKIP.fullmatch(text(call.child_by_field_name("function"))))
