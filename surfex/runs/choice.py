"""Which tests a unit selects."""

from collections.abc import Iterator

from surfex.model.items import Test
from surfex.model.scan import Scan


def verified(scan: Scan, test: Test) -> Iterator[str]:
    """The units that a test is tagged with, and the blocks and sections around them."""
    for id in scan.declared(test):
        yield id
        yield from (unit.id for unit in scan.enclosing(scan.units[id]))
