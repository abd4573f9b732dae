"""The rules of `lint`, which check a spec against the advice on writing one."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property

from markdown_it.token import Token

from surfex.engine.graph import Graph
from surfex.engine.record.implied import is_open
from surfex.model.errors import SurfexError
from surfex.model.items import FUNCTION_ROLES, Code, Location, Unit
from surfex.model.review import Advice, Settings
from surfex.review.inputs import BudgetedText
from surfex.review.prose import Statement, blank_code_spans
from surfex.review.related_items import RelatedItems
from surfex.review.stems import stems
from surfex.scan.markdown.document import plain_text, span
from surfex.scan.markdown.inline import COMMENT
from surfex.scan.markdown.units import ANCHOR
from surfex.workspace.project_snapshot import ProjectSnapshot

_MOST_FUNCTIONS = 2

_VAGUE = re.compile(
    r"(?<![\w-])(?:should(?:n't)?|ideally|hopefully|(?:in)?appropriate(?:ly)?|sensibl[ey]"
    r"|reasonabl[ey]|gracefully|properly|adequate(?:ly)?|suitabl[ey]|robust(?:ly)?"
    r"|efficient(?:ly)?|seamless(?:ly)?|intuitive(?:ly)?|user-friendly|performant|scalable"
    r"|blazing(?:ly)?|powerful|elegant(?:ly)?|quickly|timely|(?:is|are|be) (?:fast|reliable|secure)"
    r"|(?:handle[sd]?|works?)(?: \w+)? (?:correctly|well)|as (?:needed|necessary|expected)"
    r"|(?:if|where|when) possible|and so on|etc)(?![\w-])",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')
_BINDING = re.compile(
    r"\b(?:must|shall|never|always|defaults? to|at (?:most|least)|no more than)\b", re.IGNORECASE
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)\s(.*)")
_NUMBERED = re.compile(
    r"(?:\d{1,2}(?:\.\d{1,2})*[.):]|\d{1,2}(?:\.\d{1,2})+(?= [A-Z])|[IVX]+\.) "
    r"|(?:§ ?|Step |Part |Section |Chapter )\d"
)
_SUMMARY = re.compile(r"(?!How|What|Wh[eoy]|If)\w.*\b(?:is|are|must|never|always)\b \S.*[^?]$")
_DESCRIBED = re.compile(r"`(\w+)(?:\([^`]*\)`|` (?:returns|raises|takes|accepts)\b)")

_Findings = Iterator[tuple[int, str]]  # each finding's line and message


class _Rules:
    """Each public method is one rule. It yields its findings about one unit."""

    def __init__(self, snapshot: ProjectSnapshot, graph: Graph | None) -> None:
        self.snapshot, self.related = snapshot, RelatedItems(snapshot, graph)
        self._tokens = cache(self._tokens_by_line)

    def vague_word(self, unit: Unit) -> _Findings:
        for statement in [] if self._is_overview(unit) else self._statements(unit):
            if found := _VAGUE.findall(_QUOTED.sub("", blank_code_spans(statement.text))):
                listed = ", ".join(f'"{word}"' for word in dict.fromkeys(found))
                yield statement.location.line, f"{listed} cannot be checked"

    def fenced_requirement(self, unit: Unit) -> _Findings:
        if unit.role == "test_hint":
            return
        prose = " ".join(statement.text for statement in self._statements(unit))
        fences = [
            t for t in self._tokens_in(unit) if t.type == "fence" and not t.info.startswith("{")
        ]
        if fences and not prose and unit.id in self._related_ids:
            yield span(fences[0])[0], "all that this unit says is inside a fence"
            return
        for fence in fences:
            for line, text in enumerate(fence.content.split("\n"), span(fence)[0] + 1):
                if (binding := _binding_text(fence, text)) and not _prose_states(
                    self._prose_around(unit), binding
                ):
                    yield line, f'"{binding}" is stated only inside a fence'

    def many_functions(self, unit: Unit) -> _Findings:
        cited = [
            self.snapshot.scan.code[id] for id in dict.fromkeys(self.snapshot.scan.cited_by(unit))
        ]
        if len(cited) > _MOST_FUNCTIONS and len(ids := self._independent(cited)) > _MOST_FUNCTIONS:
            listed = ", ".join(ids[:4]) + ", ..." * (len(ids) > 4)
            yield (
                unit.line,
                f"it cites {len(ids)} definitions that can change independently: {listed}",
            )

    def over_budget(self, unit: Unit) -> _Findings:
        if self.related.has_own_review(unit):
            code, tests = self.related.code(unit), self.related.tests(unit)
            for what, items in (("code", code), ("tests", tests)):
                bundle = BudgetedText(self.related.excerpts(items), Settings().max_state_bytes)
                if bundle.truncated:
                    size = f"{bundle.size:,} bytes of {what}"
                    yield unit.line, f"it has {size}, over the budget of {bundle.budget:,}"

    def short_name(self, unit: Unit) -> _Findings:
        if self._has_code(unit):
            return
        for statement in self._statements(unit):
            for name in _DESCRIBED.findall(statement.text):
                if len(ids := self._functions.get(name, [])) == 1:
                    yield (
                        statement.location.line,
                        f"`{name}` is not a citation; `{ids[0]}` would be",
                    )
                    return

    def mention(self, unit: Unit) -> _Findings:
        graph, scan = self.related.graph, self.snapshot.scan
        links = graph.into_or_within("verifies", unit.id) if unit.citations else []
        if not links or not all(graph.passes(link.source) for link in links):
            return
        for citation in {each.name: each for each in reversed(unit.citations)}.values():
            for id in scan.code_named(citation.name):
                is_callable = scan.code[id].role in FUNCTION_ROLES
                if is_callable and is_open(graph, "implements", id, unit.id):
                    yield citation.line, f"it cites {id}, which none of its tests runs"

    def numbered_heading(self, unit: Unit) -> _Findings:
        if _NUMBERED.match(plain_text(self._heading(unit))):
            yield unit.line, "this heading has a number, which a new section would change"

    def summary_heading(self, unit: Unit) -> _Findings:
        heading = self._heading(unit)
        if len(heading.split()) > 4 and _SUMMARY.match(heading) and not ANCHOR.search(heading):
            yield unit.line, "this heading is a statement, so its id changes with the rule"

    def repeated_heading(self, unit: Unit) -> _Findings:
        if re.search(r"~\d+$", unit.id) and not unit.id.endswith(self._heading(unit)):
            yield unit.line, f"only its position tells {unit.id} from an earlier section"

    def missing_anchor(self, unit: Unit) -> _Findings:
        heading = self._heading(unit)
        if heading and unit.id in self._related_ids and not ANCHOR.search(heading):
            yield unit.line, f"{unit.id} has relations, and renaming a heading would orphan them"

    def _is_overview(self, unit: Unit) -> bool:
        """Whether its requirements are in subsections or blocks, so its text is rationale."""
        holds_others = unit.id in self._parents and unit.role != "rule"
        return (unit.is_around_rules or holds_others) and not self._has_code(unit)

    def _has_code(self, unit: Unit) -> bool:
        return bool(self.snapshot.scan.cited_by(unit) or self.related.code(unit))

    @cached_property
    def _parents(self) -> set[str | None]:
        units = self.snapshot.scan.units.values()
        return {unit.within or unit.parent for unit in units if unit.role != "test_hint"}

    def _independent(self, cited: Sequence[Code]) -> list[str]:
        """The ids of the cited definitions that no other of them uses.

        An error type or a constant belongs to the requirement of the function that uses it.
        """
        cited = [item for item in cited if item.role not in ("module", "constant")]
        words_in = {item.id: set(re.findall(r"\w+", self.related.source(item))) for item in cited}
        independent = []
        for id in words_in:
            name = id.rpartition(".")[2]
            is_used = any(name in words for other, words in words_in.items() if other != id)
            if not is_used and not name.endswith(("Error", "Exception", "Warning")):
                independent.append(id)
        return independent

    @cached_property
    def _related_ids(self) -> set[str]:
        return self.related.graph.related_ids() | self.related.graph.tagging.keys()

    @cached_property
    def _functions(self) -> dict[str, list[str]]:
        functions: dict[str, list[str]] = {}
        for item in self.snapshot.scan.code.values():
            if item.role == "function":
                functions.setdefault(item.id.rpartition(".")[2], []).append(item.id)
        return functions

    def _statements(self, unit: Unit) -> list[Statement]:
        return self.related.statements(unit.file, self.snapshot.scan.own_lines(unit))

    def _prose_around(self, unit: Unit) -> str:
        units = (unit, *self.related.claims(unit), *self.snapshot.scan.enclosing(unit))
        return " ".join(statement.text for each in units for statement in self._statements(each))

    def _heading(self, unit: Unit) -> str:
        """The unit's heading. Empty in a file of rules, where a tool may dictate the headings."""
        if not unit.title or unit.role == "rule" or unit.is_around_rules:
            return ""
        return COMMENT.sub("", self._tokens(unit.file)[unit.line][1].content).strip()

    def _tokens_in(self, unit: Unit) -> list[Token]:
        by_line, tokens = self._tokens(unit.file), []
        for line in sorted(self.snapshot.scan.own_lines(unit)):
            tokens += by_line.get(line, [])
        return tokens

    def _tokens_by_line(self, path: str) -> dict[int, list[Token]]:
        by_line: dict[int, list[Token]] = {}
        for token in self.related.document(path).tokens:
            by_line.setdefault(span(token)[0], []).append(token)
        return by_line


def _binding_text(fence: Token, line: str) -> str:
    """The requirement on a fence's line: in a comment, or a sentence in a plain-text fence."""
    comment = _COMMENT.search(line)
    is_sentence = fence.info in ("", "text") and re.fullmatch(r"[A-Z][\w ,'-]+\.", line.strip())
    text = comment[1] if comment else line if is_sentence else ""
    return text.strip() if _BINDING.search(text) else ""


def _prose_states(prose: str, binding: str) -> bool:
    """Whether prose has all the numbers of a fenced requirement, and half of its words."""
    needed = stems(_BINDING.sub("", binding))
    missing = needed - stems(prose)
    return not any(map(str.isdigit, missing)) and 2 * len(missing) <= len(needed)


RULES: dict[str, tuple[Callable[[_Rules, Unit], _Findings], str]] = {
    "vague-word": (_Rules.vague_word, "Say what is returned, refused or left unchanged."),
    "fenced-requirement": (_Rules.fenced_requirement, "State it in a sentence outside the fence."),
    "many-functions": (_Rules.many_functions, "Give each its own subsection or block."),
    "over-budget": (_Rules.over_budget, "Split it into subsections, each with less code."),
    "short-name": (_Rules.short_name, "Write the name in full."),
    "mention": (_Rules.mention, "Test that code here, or leave its name out."),
    "numbered-heading": (_Rules.numbered_heading, "Take the number out."),
    "summary-heading": (_Rules.summary_heading, "Name the topic, and state the rule below it."),
    "repeated-heading": (_Rules.repeated_heading, "Rename it, or end it with an {#anchor}."),
    "missing-anchor": (
        _Rules.missing_anchor,
        "End the heading with an {#anchor}, then run `git surfex prove`.",
    ),
}


def lint(
    snapshot: ProjectSnapshot,
    disable: Sequence[str],
    files: Collection[str] | None = None,
    graph: Graph | None = None,
) -> list[Advice]:
    """The findings in these `files`, or in the whole spec. Passing a `graph` saves building one."""
    for source, names in (("`lint.disable`", snapshot.config.lint.disable), ("--disable", disable)):
        if unknown := [name for name in names if name not in RULES]:
            raise SurfexError(f"{source} names {unknown[0]!r}: the rules are {', '.join(RULES)}")
    spec, off = _Rules(snapshot, graph), {*snapshot.config.lint.disable, *disable}
    rules = [(name, *rule) for name, rule in RULES.items() if name not in off]
    findings = []
    for unit in snapshot.scan.units.values():
        asserts_nothing = unit.replaced_by or (unit.marker and unit.marker.kind == "class")
        if not asserts_nothing and (files is None or unit.file in files):
            for name, rule, remedy in rules:
                for line, message in rule(spec, unit):
                    findings.append(Advice(name, Location(unit.file, line, line), message, remedy))
    return sorted(findings, key=lambda each: (each.location.file, each.location.line))
