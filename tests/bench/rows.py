"""One row of the benchmark's table."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    seconds: float | None
    result: str
    target: str = ""  # what must be reached, then the goal

    def __str__(self):
        seconds = "" if self.seconds is None else f"{self.seconds:.3f}"
        return f"| {self.work} | {seconds} | {self.result} | {self.target} |"


HEADER = "| Work | Seconds | Side by side | Reach; goal |\n|---|---|---|---|"


def faster(work, ours, theirs, peer, target=""):
    ratio = theirs.seconds / ours.seconds
    return Row(work, ours.seconds, f"{ratio:.2f}× as fast as {peer} ({_seen(theirs)})", target)


def within(work, ours, theirs, what, target=""):
    ratio = ours.seconds / theirs.seconds
    return Row(work, ours.seconds, f"{ratio:.2f}× {what} ({_seen(theirs)})", target)


def _seen(cost):
    return f"{cost.seconds:.3f} s, " + (f"median of {cost.rounds}" if cost.rounds > 1 else "once")
