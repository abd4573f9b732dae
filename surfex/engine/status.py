"""The verdict: a pure function of the items, the entries, the config and, if asked, the runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from surfex.engine import support, tags, totals
from surfex.engine.advice import Advisor
from surfex.engine.flags import due, open_work, policy, sources, standing
from surfex.engine.graph import Graph, Link
from surfex.engine.requirements import Requirements
from surfex.model.commands import PROVE, command, on_relation
from surfex.model.config import Config
from surfex.model.entries import RELATION_TYPES, End, Logged
from surfex.model.items import Code
from surfex.model.requirements import Standing
from surfex.model.runs import Job
from surfex.model.scan import Scan
from surfex.model.status import Checks, Finding, Relation, RelationEnd, Side, Status

SCHEMA = 1


class Assessment(NamedTuple):
    """What was found in a graph, before it is summed up as a status."""

    relations: list[Relation]
    findings: list[Finding]
    totals: totals.Totals
    standings: Mapping[str, Standing]  # by requirement


def judge(graph: Graph, checks: Checks, jobs: Sequence[Job] = ()) -> Status:
    return sum_up(assess(graph, checks, jobs), graph.scan, graph.config, checks)


def assess(graph: Graph, checks: Checks, jobs: Sequence[Job] = ()) -> Assessment:
    advisor, requirements = Advisor(graph), Requirements(graph)
    links = graph.links.values()
    listed = [link for link in links if checks.all or link.state not in ("current", "retired")]
    return Assessment(
        [describe(advisor, link, checks) for link in sorted(listed, key=_key)],
        list(_findings(advisor, requirements, checks, jobs)),
        totals.count(links, requirements.standings.values()),
        requirements.standings,
    )


def sum_up(found: Assessment, scan: Scan, config: Config, checks: Checks) -> Status:
    relations = found.relations
    findings = [*found.findings, *totals.notes(found.totals, config, checks)]
    findings.sort(key=_reading_order)
    if _needs_prove(findings) or _needs_prove(relations):
        # Runs come before a person's word, and `prove` then asks with the diff.
        for relation in relations:
            if relation.type in ("verifies", "implements") and _is_confirm_command(relation.fix):
                relation.fix = PROVE
    counts = totals.by_type_and_state(found.totals)
    items = {kind: len(of_kind) for kind, of_kind in scan.by_kind.items()}
    ok = _passes(relations, findings)
    return Status(SCHEMA, ok, counts, items, relations, findings, totals.tally(found.totals))


def _needs_prove(found: Sequence[Relation | Finding]) -> bool:
    return any(each.fails and each.fix == PROVE for each in found)


def _is_confirm_command(fix: str | None) -> bool:
    return fix is not None and fix.startswith(command("confirm"))


def beyond(status: Status, before: Status) -> Status:
    """The status with only those failures that an earlier one did not have."""
    had = {identity(problem) for problem in problems(before) if problem.fails}
    return only(status, lambda problem: identity(problem) not in had)


def only(status: Status, wanted: Callable[[Relation | Finding], bool]) -> Status:
    relations, findings = [*filter(wanted, status.relations)], [*filter(wanted, status.findings)]
    return replace(status, ok=_passes(relations, findings), relations=relations, findings=findings)


def describe(advisor: Advisor, link: Link, checks: Checks) -> Relation:
    graph = advisor.graph
    settled = link.state in ("current", "retired")
    message, fix = ("", None) if settled else advisor.advise(link)
    fails = checks.no_planned if link.state == "planned" else not settled
    if fails and _held_by_deviation(graph, link):
        fails = False
        message = f"held back: the code {open_work.deviation_text(graph, link.target)}"
    if fails and _waits_for_another_machine(graph, link):
        fails, message, fix = False, "it changed, and its tests are left to another machine", None
    tips = {tip.id: tip for tip in link.tips}
    ends = [_end(graph, end) for end in link.tip.ends]
    sides = [_side(link, tip) for tip in tips.values()] if link.state == "conflicted" else []
    return Relation(link.type, link.state, link.basis, [*tips], fails, message, fix, ends, sides)


def _waits_for_another_machine(graph: Graph, link: Link) -> bool:
    """Whether only a run is missing, and all the tests that could give it may be run elsewhere."""
    if link.state not in ("dangling", "orphaned"):
        return False
    if link.type == "tests":
        ids = [link.source] if link.ends_exist and not graph.changed(link.tip.ends[0]) else []
    elif link.type == "implements" and link.target in graph.scan.units:
        ids = support.supporters(graph, link)
    else:
        return False
    tests = [graph.scan.tests[id] for id in ids]
    if not tests or not all(map(graph.footprints.may_wait, tests)):
        return False
    tagged = [(id, unit) for id in ids for unit in graph.declared.get(id, ())]
    return all(tags.tag_change(graph, *tag) == "none" for tag in tagged)


def _held_by_deviation(graph: Graph, link: Link) -> bool:
    if link.target not in graph.deviations:
        return False
    if link.type == "implements":
        return link.state in ("proposed", "dangling")
    tagged = any(link.target in graph.declared[test.id] for test in graph.deviations[link.target])
    return tagged and link.state == "proposed"


def _findings(
    advisor: Advisor, requirements: Requirements, checks: Checks, jobs: Sequence[Job]
) -> Iterator[Finding]:
    graph = advisor.graph
    yield from sources.findings(graph)
    yield from due.findings(graph)
    yield from policy.findings(graph, advisor, requirements)
    yield from standing.findings(graph, advisor, checks)
    yield from open_work.findings(graph, advisor, checks)
    if graph.config.completeness.min:
        from surfex.engine.completeness import measure

        if not (score := measure(graph)).ok:
            message = f"{score.overall.percent:g}% complete, under the minimum of {score.min:g}%"
            yield Finding("completeness", "overall", True, message, command("completeness"), None)
    if checks.evidence:
        from surfex.engine.evidence import Evidence
        from surfex.engine.flags.proof import RunCheck

        yield from RunCheck(graph, Evidence(graph.scan, jobs), checks.partial).findings()


def _end(graph: Graph, end: End) -> RelationEnd:
    item = graph.item(end)
    now, location = (item.version, item.location) if item else (None, None)
    name = item.defined_as if isinstance(item, Code) else ""
    return RelationEnd(end.kind, end.id, end.version, now, graph.changed(end), location, name)


def _side(link: Link, tip: Logged) -> Side:
    versions = tuple(end.version for end in tip.ends)
    fix = on_relation("resolve", link.key, f"--pick {tip.id[:12]}")
    return Side(tip.id, tip.op, tip.basis, versions, tip.by, tip.at, tip.note, fix)


def _key(link: Link) -> tuple[int, str, str]:
    return RELATION_TYPES.index(link.type), link.target, link.source


def _reading_order(finding: Finding) -> tuple[object, ...]:
    place = finding.location
    where = (place.file, place.line) if place else ("", 0)
    return not finding.fails, finding.flag, where, finding.id, finding.other or "", finding.message


def _passes(relations: list[Relation], findings: list[Finding]) -> bool:
    return not any(each.fails for each in relations) and not any(each.fails for each in findings)


def problems(status: Status) -> list[Relation | Finding]:
    return [*status.relations, *status.findings]


def identity(problem: Relation | Finding) -> tuple[object, ...]:
    """What makes two problems the same. It has today's versions, so a further edit is a new one."""
    if isinstance(problem, Finding):
        return problem.flag, problem.id, problem.other, *sorted(problem.changed.items())
    return problem.state, problem.type, *((end.id, end.now) for end in problem.ends)
