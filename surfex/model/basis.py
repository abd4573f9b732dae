"""A basis is what an entry rests on. This module alone says what each basis allows."""

from collections.abc import Collection
from typing import Literal

Basis = Literal["evidence", "review", "judgement", "baseline", "proposed"]

_STRONGEST_FIRST: tuple[Basis, ...] = ("evidence", "review", "judgement", "baseline", "proposed")


def validates(basis: Basis) -> bool:
    """Whether it can make a relation current. A proposal only says that one is wanted."""
    return basis != "proposed"


def is_shown_by_runs(basis: Basis) -> bool:
    """Whether test runs or the source showed it, so that `ci` can check it again."""
    return basis == "evidence"


def needs_note(basis: Basis) -> bool:
    return basis in ("review", "judgement")


def needs_green(basis: Basis) -> bool:
    """Whether it is given only to a test that has passed. Evidence can rest on a red alone."""
    return basis in ("review", "baseline")


def can_lapse(basis: Basis) -> bool:
    """Whether it holds only while the config's `adoption` trusts the test."""
    return basis == "baseline"


def is_final(basis: Basis) -> bool:
    """Whether a review would add nothing to it."""
    return validates(basis) and not can_lapse(basis)


def after_helper_review(basis: Basis) -> Basis:
    """A test's basis once its changed helper is reviewed. Nobody has read the test itself."""
    return basis if can_lapse(basis) else "review"


def strongest(bases: Collection[Basis]) -> Basis:
    return min(bases, key=_STRONGEST_FIRST.index)
