"""Each fault runs a few times in the tests, and at full size with SURFEX_FAULTS=full."""

import os

_FULL = os.environ.get("SURFEX_FAULTS") == "full"


def scaled(quick, full):
    return full if _FULL else quick
