"""The config that a change must also pass under: its base's, widened by what the change adds."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from surfex.model.config import Areas, Config, RequirementsTable


def widened(base: Config, now: Config, matches: Callable[[str], bool]) -> Config:
    """`matches` says whether a pattern matches a file today: one that does not is an error."""
    adoption = base.adoption
    if isinstance(adoption, Areas):
        areas = (adoption.trust, adoption.reevaluate)
        adoption = Areas(*(tuple(filter(matches, patterns)) for patterns in areas))
    sources = _either(base.sources, now.sources)
    return replace(
        now,  # for the keys that ask nothing of the project, such as `runners`
        sources=tuple(each for each in sources if each in now.sources or matches(each)),
        code=_either(base.code, now.code),
        tests=_either(base.tests, now.tests),
        files=_either(base.files, now.files),
        exclude=tuple(each for each in now.exclude if each in base.exclude),
        requirements=RequirementsTable(
            tuple(dict.fromkeys((*now.requirements.ids, *base.requirements.ids))),
            tuple(dict.fromkeys((*now.requirements.forms, *base.requirements.forms))),
        ),
        known_external=base.known_external,
        adoption=adoption,
        baseline=base.baseline,
        triangle=base.triangle,
        require=base.require,
        completeness=base.completeness,
        rules=tuple(rule for rule in base.rules if rule.class_ in now.classes),
    )


def _either(base: Sequence[str], now: Sequence[str]) -> tuple[str, ...]:
    """The patterns of both. A `!` pattern excludes files, so it is kept only if both have it."""
    joined = dict.fromkeys((*now, *base))
    return tuple(
        each for each in joined if not each.startswith("!") or (each in base and each in now)
    )
