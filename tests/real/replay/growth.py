"""The log's entries and how much it grows, read with stock git as docs/log.md describes it."""

import json
from collections import defaultdict
from statistics import median

from tests.real.replay.upstream import git

LOG = "refs/surfex/log"


def log_tip(work):
    return git(work, "for-each-ref", "--format=%(objectname)", LOG).decode().strip()


def entries(work, *revisions):
    """Those of the recordings that `git rev-list` finds for the revisions, oldest first."""
    options = ("--reverse", "--topo-order", "--grep=^Surfex-Format:")
    recordings = git(work, "rev-list", *options, *revisions).decode().split()
    names = [f"{each}:entries.jsonl" for each in recordings]
    return map(json.loads, git(work, "show", *names).splitlines() if names else ())


def packed(work, *revisions):
    listed = "".join(f"{each}\n" for each in revisions).encode()
    options = ("-q", "--revs", "--stdout", "--no-reuse-object", "--delta-base-offset")
    return len(git(work, "pack-objects", *options, input=listed))


def growth(work, old):
    """The bytes added since the tip `old`: in a pack of their own, and in the whole log's.

    Git picks other deltas for each pack, so the second is noisy, and only its mean is exact.
    """
    if log_tip(work) == old:
        return 0, 0
    if not old:
        return (packed(work, LOG),) * 2
    return packed(work, LOG, f"^{old}"), packed(work, LOG) - packed(work, old)


def footprint_sizes(work):
    """The median and the largest number of parts that the log holds for a test."""
    footprints = defaultdict(set)
    for entry in entries(work, LOG):
        if entry["type"] == "footprint":
            _apply(entry, footprints)
    sizes = [len(parts) for parts in footprints.values() if parts]
    return int(median(sizes)), max(sizes)


def _apply(entry, footprints):
    for part, version, positions in entry.get("parts", []):
        for span in positions.split(","):
            first, _, last = span.partition("-")
            for test in entry["tests"][int(first) : int(last or first) + 1]:
                (footprints[test].add if version else footprints[test].discard)(part)
    for test, (_, outcome, _) in entry.get("outcomes", {}).items():
        if outcome == "dropped":
            footprints.pop(test, None)
