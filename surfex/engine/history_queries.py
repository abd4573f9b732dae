"""What the engine needs to know about earlier versions. It reads no history and runs no test."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from surfex.model.entries import Logged
from surfex.model.items import Test
from surfex.model.scan import Scan


class HistoryAnswer(Struct, frozen=True):
    holds: bool | None  # none if only a trial can tell, and none has been made
    why: str = ""  # if it does not hold: a clause about the test
    changed: tuple[str, ...] = ()  # of a red: the code ids that have changed since
    lacked_code: bool = False  # of a red: it was for want of a name


YES, UNTRIED = HistoryAnswer(True), HistoryAnswer(None)


class HistoryQueries(Protocol):
    """`verifies` is always the entry that validated an earlier version of the test."""

    @property
    def bases(self) -> Sequence[Scan]:
        """The code from before the change: that of `HEAD`, then of the merge base."""

    def is_committed(self, recording: str) -> bool: ...

    def committed_tip(self, key: tuple[str, str, str]) -> Logged | None:
        """A relation's one tip at `HEAD`."""

    def is_stub(self, code: str) -> bool: ...

    def only_adds(self, test: Test, verifies: Logged) -> bool:
        """Whether the edit only adds asserts, rows, or statements at the end."""

    def fails_on_old_code(self, test: Test, verifies: Logged | None) -> HistoryAnswer:
        """On the code that `verifies` validated or, with none, on that of a base."""

    def notices_emptying(self, test: Test, code: Sequence[str]) -> HistoryAnswer: ...

    def keeps_its_checks(self, test: Test, verifies: Logged, code: Sequence[str]) -> HistoryAnswer:
        """Whether the old version still passes, and this one notices every fault that it does."""

    def still_passes(self, verifies: Logged) -> HistoryAnswer:
        """Whether the validated version passes on today's code."""
