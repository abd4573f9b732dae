"""The sides of a conflict, next to each other."""

from itertools import zip_longest
from textwrap import wrap

from surfex.model.status import Relation
from surfex.model.text import plain
from surfex.report.terminal import style
from surfex.report.text import side_lines, subject_of


def side_by_side(relation: Relation, width: int) -> str:
    column_width = max(20, width // len(relation.sides) - 3)
    columns = []
    for number, side in enumerate(relation.sides, 1):
        column = [f"[{number}]"]
        for line in side_lines(relation, side):
            column += wrap(line, column_width)
        columns.append(column)
    lines = [style(plain(subject_of(relation)), bold=True)]
    for row in zip_longest(*columns, fillvalue=""):
        lines.append(" | ".join(cell.ljust(column_width) for cell in row).rstrip())
    return "\n".join(lines)
