"""Verifies pins one at a time, so that a bad one does not stop the others being shared."""

from collections.abc import Collection, Container, Iterable
from contextlib import suppress

from surfex import progress
from surfex.git import log, recordings
from surfex.git.objects import Objects
from surfex.git.recordings import verified
from surfex.git.repo import Repo
from surfex.model.errors import SurfexError


def read_ahead(objects: Objects, pins: Collection[str]) -> None:
    """Prepare for verifying these recordings one at a time."""
    objects.read_ahead(pins)
    trees = []
    for pin in pins:
        with suppress(SurfexError):  # verifying it will meet the error again
            trees.append(recordings.envelope(objects, pin).tree)
    recordings.read_ahead(objects, trees)


def verify_each(
    repo: Repo, pins: Iterable[str], known: Container[str] = ()
) -> tuple[set[str], dict[str, SurfexError]]:
    """The recordings beyond `known` that sound pins lead to, and what is wrong with the others."""
    objects, sound, faults = Objects(repo), set[str](), {}
    new = sorted(pin for pin in pins if pin not in known)
    read_ahead(objects, new)
    for pin in progress.counted(new, "Verifying the log", len(new)):
        try:
            walk = log.envelopes(objects, [pin], _Either(sound, known))
            sound |= {verified(objects, found).id for found in walk}
        except SurfexError as error:
            faults[pin] = error
    return sound, faults


class _Either(Container[str]):
    """A union that lists neither side: listing all that a log keeps is slow."""

    def __init__(self, first: Container[str], second: Container[str]) -> None:
        self._first, self._second = first, second

    def __contains__(self, id: object) -> bool:
        return id in self._first or id in self._second
