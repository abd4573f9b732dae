"""Renews the relations of tests and units whose only change is that they use code's new name."""

from collections.abc import Collection, Mapping

from surfex.engine.record.tag_prover import OBSERVATIONS
from surfex.engine.recorder import Recorder, end_of
from surfex.model.entries import End

Earlier = Mapping[str, Collection[str]]  # by id: the versions that it had under the old name


def renew_renamed(recorder: Recorder, earlier: Earlier, old_ids: Mapping[str, str]) -> None:
    """Each relation keeps its basis. The tests are then due, so they must still pass.

    `old_ids` has the ids that some of the tests had before.
    """
    graph = recorder.graph

    def today(end: End) -> End:
        item = graph.item(end)
        return end_of(item) if item and end.version in earlier.get(end.id, ()) else end

    for link in list(graph.links.values()) if earlier else ():
        if link.state not in ("current", "dangling") or not link.trusted:
            continue
        if link.state == "current" and link.target not in graph.scan.units:
            continue
        tip, around = link.tip, list(link.tip.around)
        if around and link.target in graph.scan.units:
            for place, outer in enumerate(graph.scan.enclosing(graph.scan.units[link.target])):
                if place < len(around) and around[place] in earlier.get(outer.id, ()):
                    around[place] = outer.version
        ends = tuple(map(today, tip.ends))
        if ends != tip.ends or tuple(around) != tip.around:
            recorder.repeat(tip, "only a name changed", ends=ends, around=tuple(around))
    for test in (graph.scan.tests[id] for id in earlier if id in graph.scan.tests):
        for type, basis in OBSERVATIONS.items():
            old_id = old_ids.get(test.id, test.id)
            had = any(graph.has_fact(type, old_id, version) for version in earlier[test.id])
            if had and not graph.has_fact(type, test.id, test.version):
                recorder.add("observe", type, [end_of(test)], basis, None)
