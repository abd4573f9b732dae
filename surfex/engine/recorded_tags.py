"""Which units the log says each test verifies. A tag that has become ambiguous keeps its unit."""

from collections.abc import Collection

from surfex.engine.ledger import Ledger
from surfex.model.items import Test


class RecordedTags:
    def __init__(self, ledger: Ledger, tests: Collection[str]) -> None:
        self._by_id: dict[str, set[str]] = {}
        self._by_version: dict[str | None, set[str]] = {}  # of the tests that are gone
        for link in ledger.links():
            if link.type != "verifies":
                continue
            if link.holds_at or any(tip.op == "relate" for tip in link.tips):
                if link.source in tests:
                    self._by_id.setdefault(link.source, set()).add(link.target)
                else:
                    self._by_version.setdefault(link.tip.ends[0].version, set()).add(link.target)

    def units_of(self, test: Test) -> Collection[str]:
        """A test that was only renamed is known by its version."""
        return self._by_id.get(test.id) or self._by_version.get(test.version, ())
