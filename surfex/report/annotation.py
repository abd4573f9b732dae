"""What SARIF and the forges' annotations share: a problem as one sentence at one place."""

from surfex.model.items import Location
from surfex.report.text import Problem, subject_of


def annotation_text(problem: Problem) -> str:
    fix = f". Next: {problem.fix}" if problem.fix else ""
    return f"{subject_of(problem)}: {problem.message}{fix}"


def in_repository(place: Location | None, config: str) -> Location:
    """A project's location with its path from the repository's top, as `config` is given.

    A forge needs a file for every annotation, so one with no place goes on the config.
    """
    if place is None:
        return Location(config, 1, 1)
    folder, slash, _ = config.rpartition("/")
    return Location(folder + slash + place.file, place.line, place.end_line)
