"""Reads the validated version of a test beside today's, for what no trial fault can show."""

import builtins
import keyword
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from textwrap import dedent

from surfex.model.items import Part, Test
from surfex.workflows.texts import Texts
from surfex.workspace.project_snapshot import ProjectSnapshot

_BRANCH = re.compile(
    r"(?m)^[\s}]*(?:if|unless|return|except|catch|rescue|continue|break|goto|with .*suppress)\b"
    r"|\bor\b|\|\||\.(?:Skip\w*|skip)\("
)
_FAILING_CONDITION = re.compile(r"(?m)^[\s}]*(?:else )?if\b.*")  # each `&&` there fails less often
_STRING_OR_COMMENT = re.compile(r"""(?s:\"\"\".*?\"\"\")|"[^"\n]*"|'[^'\n]*'|(?:#|//) .*""")
_CHECK = re.compile(r"(?i)assert|expect|refute|\.(?:Error|Fatal|Fail)")
_REPLACES = re.compile(r"(?i)mock|patch|setattr|spy|stub|__dict__|\]\s*=(?!=)")
_NAME = re.compile(r"(?<![\w.])(?:self\.)?[A-Za-z_]\w*")
_HARMLESS_NAMES = {*sys.stdlib_module_names, *keyword.kwlist, *dir(builtins), "self"}


class TestSource:
    """One version of a test, with its fixtures and helpers. Its own part is named ""."""

    __test__ = False  # not a class for pytest to collect

    def __init__(self, snapshot: ProjectSnapshot, test: Test) -> None:
        self.snapshot, self.test, self._texts = snapshot, test, Texts(snapshot)

    @cached_property
    def parts(self) -> dict[str, Part]:
        parts = dict(self.snapshot.scanner_of(self.test).parts(self.test))
        parts[""] = parts.pop(self.test.id)  # a moved test had another id
        return parts

    def lines(self, name: str) -> list[str]:
        return [line for _, line in self._texts.at(self.parts[name].location)]

    def text(self, name: str) -> str:
        """Without its strings and comments."""
        return _without_strings(self.lines(name))


def gained_a_branch(old: TestSource, new: TestSource) -> bool:
    """A new `if`, `return` or `or` can let a check pass on code that is yet to be written."""
    checking = [name for name in old.parts if name in new.parts and _CHECK.search(old.text(name))]
    return any(_branches(new.text(name)) > _branches(old.text(name)) for name in {"", *checking})


def _branches(text: str) -> int:
    conditions = _FAILING_CONDITION.findall(text)
    return len(_BRANCH.findall(text)) + sum(each.count("&&") for each in conditions)


def changed_only_unrun_helpers(old: TestSource, new: TestSource, ran: Collection[str]) -> bool:
    """Whether the edit is all in plain functions that the test inherits and never calls.

    `ran` comes from today's run, so the edit itself must not be why a helper is missing from it.
    """
    changed = list(_changed(old, new))
    entered = [name for name in new.parts if name == "" or name in ran]
    words = set(re.findall(r"\w+", " ".join(map(new.text, entered))))
    for name in changed:
        if name in entered or name not in new.parts or re.split(r"[.:]", name)[-1] in words:
            return False
        # A decorator acts even if the function never runs. A call does not enter a generator.
        for text in [side.text(name) for side in (old, new) if name in side.parts]:
            if not text.startswith("def ") or re.search(r"\byield\b", text):
                return False
    return bool(ran and changed)


def helpers_only_grew(old: TestSource, new: TestSource) -> bool:
    """Whether the edit only adds lines at the end of helpers, about nothing that the test uses."""
    used = set(_NAME.findall(" ".join(map(old.text, old.parts)))) - _HARMLESS_NAMES
    for name in _changed(old, new):
        if name == "" or name not in old.parts or name not in new.parts:
            return False
        before, after = old.lines(name), new.lines(name)
        added = _without_strings(after[len(before) :])
        if after[: len(before)] != before or _REPLACES.search(added):
            return False
        if not used.isdisjoint(_NAME.findall(added)):
            return False
    return True


def lost_content(old: TestSource, new: TestSource) -> str:
    """A literal or a statement that a Go, TypeScript or Elixir test no longer has, or else ""."""
    from surfex.scan.treesitter.contents import STATEMENT, contents

    before, after = Counter[str](), Counter[str]()
    for source, counts in ((old, before), (new, after)):
        places = [part.location for part in source.parts.values()]
        counts += contents(
            source.snapshot.scanner_of(source.test), source.snapshot.contents, places
        )
    for lost in before - after:
        is_title = lost in old.test.id and old.test.id != new.test.id
        if not is_title:
            return "a statement" if lost == STATEMENT else f"the value `{lost[:60]}`"
    return ""


def _changed(old: TestSource, new: TestSource) -> Iterator[str]:
    for name in old.parts | new.parts:
        before, after = old.parts.get(name), new.parts.get(name)
        if not (before and after and before.digest == after.digest):
            yield name


def _without_strings(lines: list[str]) -> str:
    return _STRING_OR_COMMENT.sub('""', dedent("\n".join(lines)))
