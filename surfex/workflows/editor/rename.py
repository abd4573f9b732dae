"""Renames a requirement's id, with its tags and the links to it.

The ways to write an id are many, so each edit is tried on a copy, and refused if it does more.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from surfex.engine.outdated_tags import respelled
from surfex.model.editor import Cursor, Replacement, Span
from surfex.model.errors import SurfexError
from surfex.model.items import Test, Unit
from surfex.model.names import slug
from surfex.model.scan import Scan
from surfex.workflows.editor import mentions, navigation
from surfex.workflows.editor.analysis import Analysis, heading_name

WithTexts = Callable[[dict[str, str]], Analysis]


def renamable(analysis: Analysis, cursor: Cursor) -> tuple[Replacement, Unit] | None:
    """The text at the cursor that stands for a unit, with the name to offer, and that unit."""
    subject = navigation.subject_at(analysis, cursor)
    if subject is None or not isinstance(subject.item, Unit):
        return None
    unit, written = subject.item, analysis.written_id(subject.item)
    if not written and not unit.title:
        raise SurfexError(f"the id of {unit.id} comes from its position, so it cannot be renamed")
    span = written if written and written.holds(cursor) else subject.span
    name = (heading_name(unit) or unit.name) if written else slug(unit.title)
    return Replacement(span, name), unit


def rename(analysis: Analysis, unit: Unit, name: str, with_texts: WithTexts) -> list[Replacement]:
    name = name.strip().removeprefix("#")
    old_name = heading_name(unit) or unit.name
    if not re.fullmatch(r"\w.*" if heading_name(unit) else r"\w[\w.-]*", name):
        raise SurfexError(f"{name!r} is not a valid id: use letters, digits, `-`, `_` and `.`")
    if name == old_name and analysis.written_id(unit):
        return []
    in_spec = [_new_id(analysis, unit, name), *_new_links(analysis, unit, name)]
    after = with_texts(_applied(analysis, in_spec))
    old, new = analysis.units_in(unit.file), after.units_in(unit.file)
    if len(old) != len(new) or new[old.index(unit)].name != unit.name.removesuffix(old_name) + name:
        raise SurfexError(f"{unit.file} would not read {name!r} as the id of this requirement")
    renamed = {was.id: now for was, now in zip(old, new, strict=True)}
    tests = [*analysis.graph.tagging.get(unit.id, ()), *_misled(analysis, after, renamed)]
    replacements = sorted({*in_spec, *_new_tags(analysis, after, renamed, tests)})
    if left := tests and _misled(analysis, with_texts(_applied(analysis, replacements)), renamed):
        raise SurfexError(f"cannot rewrite the tag of {left[0].id}: write it as a plain string")
    return replacements


def _new_id(analysis: Analysis, unit: Unit, name: str) -> Replacement:
    """A heading that has no anchor gains one."""
    if written := analysis.written_id(unit):
        return Replacement(written, name)
    line = analysis.line(unit.file, unit.line)
    end = len(re.sub(r"(?:[ \t]+#+)?[ \t]*$", "", line, count=1))
    return Replacement(Span(unit.file, unit.line, end, len(line)), f" {{#{name}}}")


def _new_links(analysis: Analysis, unit: Unit, name: str) -> Iterator[Replacement]:
    """A link by another name, such as a label, still holds, unless an anchor replaces the slug."""
    gains_anchor, words = analysis.written_id(unit) is None, heading_name(unit)
    for span, _, form in mentions.of_item(analysis, unit):
        text = analysis.line(span.file, span.line)[span.start : span.end]
        if form == "link" and words:
            yield Replacement(span, slug(unit.title.removesuffix(words) + name))
        elif form != "tag" and (text == unit.name or (gains_anchor and text not in unit.labels)):
            yield Replacement(span, name)


def _misled(before: Analysis, after: Analysis, renamed: dict[str, Unit]) -> list[Test]:
    """The tests with a tag that would be lost, or that the new name would make ambiguous."""
    return [
        before.scan.tests[test]
        for test, units in before.graph.declared.items()
        if {renamed[id].id if id in renamed else id for id in units}
        - set(after.graph.declared.get(test, ()))
    ]


def _new_tags(
    before: Analysis, after: Analysis, renamed: dict[str, Unit], tests: Sequence[Test]
) -> Iterator[Replacement]:
    for path in {test.file for test in tests}:
        for span, tag, test in mentions.tags(before, path):
            if len(meant := before.scan.units_tagged(tag, test)) == 1:
                old = before.scan.units[meant[0]]
                new = renamed.get(old.id) or after.scan.units[old.id]
                if (new_tag := _new_tag(after.scan, tag, test, old, new)) != tag:
                    yield mentions.retagged(before, span, new_tag)


def _new_tag(scan: Scan, tag: str, test: Test | None, old: Unit, new: Unit) -> str:
    """The old id is replaced even where it would still work, as the slug of the heading."""
    if old.name != new.name and old.name in (tag, tag.partition("#")[2]):
        tag = tag.removesuffix(old.name) + new.name
        return tag if scan.units_tagged(tag) == (new.id,) else scan.names.shortest(new)
    return tag if scan.units_tagged(tag, test) == (new.id,) else respelled(scan, tag, old.id, new)


def _applied(analysis: Analysis, replacements: Sequence[Replacement]) -> dict[str, str]:
    files: dict[str, list[str]] = {}
    for each in sorted(replacements, reverse=True):
        span = each.span
        lines = files.setdefault(span.file, analysis.lines(span.file).copy())
        line = lines[span.line - 1]
        lines[span.line - 1] = line[: span.start] + each.text + line[span.end :]
    return {path: "\n".join(lines) for path, lines in files.items()}
