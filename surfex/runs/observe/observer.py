"""Credits everything that runs, in any thread or child process, to whoever is being watched."""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from types import CodeType

from surfex.runs.observe.caches import Caches
from surfex.runs.observe.child import LOADED, RAN
from surfex.runs.observe.profiler import Profiler
from surfex.runs.observe.spool import Spool
from surfex.runs.observe.tracer import OwnFiles, Place, Tracer, place_of


@dataclass(eq=False, slots=True)
class Activity:
    """What one test or fixture did."""

    codes: list[CodeType] = field(default_factory=list)  # what ran in this process
    places: list[Place] = field(default_factory=list)  # what ran in a child, or was cached
    crashed: list[str] = field(default_factory=list)  # files whose import failed


def places_in(activities: Collection[Activity]) -> set[Place]:
    codes = {id(code): code for activity in activities for code in activity.codes}
    places = {place for code in codes.values() if (place := place_of(code))}
    return places.union(*(activity.places for activity in activities))


class Observer:
    def __init__(self) -> None:
        self.own = OwnFiles([])
        self.caches = Caches(self.own)
        self.loaded_by_children: set[tuple[str, str]] = set()  # module name and file
        self._spool = Spool()
        self._tracer = Tracer(self.own)
        self._profiler = Profiler(self._tracer) if sys.version_info < (3, 12) else None
        self._watched: list[Activity] = []
        self._started = self._tracer.start()
        self._active = True
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._become_child)

    @property
    def displaced(self) -> bool:
        """Whether another profiler kept some calls from being seen."""
        return not self._started or bool(self._profiler and self._profiler.displaced)

    @property
    def files(self) -> set[str]:
        """Those of the user's code that ran in this process."""
        return {file for file, own in self.own.copy().items() if own}

    def include(self, packages: set[str]) -> None:
        """Follow these packages even where they are installed."""
        if self._active:
            self.own.packages += sorted(packages)
            self.own.clear()
            self._tracer.unmute()
            self._spool.invite(self.own.packages)

    def enter(self, activity: Activity) -> None:
        """Until `leave`, credit this activity in place of the one around it."""
        if self._active:
            self._end_period()
            self._watched.append(activity)
            self._begin_period()

    def leave(self) -> None:
        if self._active and self._watched:
            self._end_period()
            self._watched.pop()
            self._begin_period()

    def close(self) -> None:
        if self._active:
            self._active = False
            self._end_period()
            self._tracer.stop()
            self._spool.close()

    def _begin_period(self) -> None:
        if self._watched:
            self.caches.begin()
            self._spool.begin()
            self._tracer.take()
            if self._profiler:
                self._profiler.resume()

    def _end_period(self) -> None:
        if not self._watched:
            self._hear_children(Activity())
            return
        profiled = self._profiler.pause() if self._profiler else []
        heard, crashed = self._tracer.take()
        activity, codes = self._watched[-1], profiled + heard
        activity.codes += codes
        activity.places += self.caches.end(codes)
        activity.crashed += crashed
        self._hear_children(activity)

    def _hear_children(self, activity: Activity) -> None:
        for kind, file, detail in self._spool.end():
            if kind == RAN:
                activity.places.append((file, int(detail)))
            elif kind == LOADED:
                self.loaded_by_children.add((detail, file))
            else:
                activity.crashed.append(file)

    def _become_child(self) -> None:
        if self._active:
            self._active = False
            self._tracer.stop()
            self._spool.tracer_for_fork(self.own).start_here()
