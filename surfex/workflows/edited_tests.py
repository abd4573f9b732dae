"""Reads the validated version of a test beside today's, for what no trial fault can show."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from textwrap import dedent

from surfex.model.items import Part, Test
from surfex.workflows.texts import Texts
from surfex.workspace.project_snapshot import ProjectSnapshot

_BRANCH = re.compile(
    r"(?m)^[\s}]*(?:if|unless|return|except|catch|rescue|continue|break|goto|with .*suppress)\b"
)
_CHECK = re.compile(r"(?i)assert|expect|refute|\.(?:Error|Fatal|Fail)")
_MOCK = re.compile(r"(?i)mock|patch|setattr|spy|stub|__dict__")
_ASSIGNED = re.compile(r"\s*([\w.]+)\s*=(?!=)")


class TestSource:
    """One version of a test, with its fixtures and helpers. Its own part is named ""."""

    __test__ = False  # not a class for pytest to collect

    def __init__(self, state: ProjectSnapshot, test: Test) -> None:
        self.state, self.test, self._texts = state, test, Texts(state)

    @cached_property
    def parts(self) -> dict[str, Part]:
        parts = dict(self.state.scanner_of(self.test).parts(self.test))
        parts[""] = parts.pop(self.test.id)  # a moved test had another id
        return parts

    def lines(self, name: str) -> list[str]:
        return [line for _, line in self._texts.at(self.parts[name].location)]

    def text(self, name: str) -> str:
        return dedent("\n".join(self.lines(name)))


def gained_a_branch(old: TestSource, new: TestSource) -> bool:
    """A new `if` or `return` can skip a check on code that is yet to be written."""
    names = [name for name in old.parts if name in new.parts and _CHECK.search(old.text(name))]
    for name in {"", *names}:
        if len(_BRANCH.findall(new.text(name))) > len(_BRANCH.findall(old.text(name))):
            return True
    return False


def changed_only_unrun_helpers(old: TestSource, new: TestSource, ran: Collection[str]) -> bool:
    """Whether the edit is all in plain functions that the test inherits and never enters."""
    changed = list(_changed(old, new))
    for name in changed:
        if name == "" or name in ran or name not in new.parts:
            return False
        # A decorator acts even if the function never runs.
        texts = [side.text(name) for side in (old, new) if name in side.parts]
        if not all(text.startswith(("def ", "async def ")) for text in texts):
            return False
    return bool(ran and changed)


def helpers_only_grew(old: TestSource, new: TestSource) -> bool:
    """Whether the edit only adds lines at the end of helpers, which mock and rebind nothing."""
    old_text = "\n".join(map(old.text, old.parts))
    for name in _changed(old, new):
        if name == "" or name not in old.parts or name not in new.parts:
            return False
        before, after = old.lines(name), new.lines(name)
        if after[: len(before)] != before:
            return False
        for line in after[len(before) :]:
            assigned = _ASSIGNED.match(line)
            if _MOCK.search(line) or (assigned and assigned[1] in old_text):
                return False
    return True


def lost_content(old: TestSource, new: TestSource) -> str:
    """A literal or a statement that a Go, TypeScript or Elixir test no longer has, or else ""."""
    from surfex.scan.treesitter.contents import STATEMENT, contents

    before, after = Counter[str](), Counter[str]()
    for source, counts in ((old, before), (new, after)):
        places = [part.location for part in source.parts.values()]
        counts += contents(source.state.scanner_of(source.test), source.state.snapshot, places)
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
