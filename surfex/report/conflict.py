"""The sides of a conflict, next to each other."""

from itertools import zip_longest
from textwrap import wrap

from surfex.model.status import Relation
from surfex.model.text import plain
from surfex.report.terminal import style
from surfex.report.text import side_lines, subject_of


def side_by_side(relation: Relation, width: int) -> str:
    column = max(20, width // len(relation.sides) - 3)
    columns = [
        [
            f"[{number}]",
            *(part for line in side_lines(relation, side) for part in wrap(line, column)),
        ]
        for number, side in enumerate(relation.sides, 1)
    ]
    rows = (
        " | ".join(cell.ljust(column) for cell in row).rstrip()
        for row in zip_longest(*columns, fillvalue="")
    )
    return "\n".join([style(plain(subject_of(relation)), bold=True), *rows])
