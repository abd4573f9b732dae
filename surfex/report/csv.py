"""The traceability matrix, for a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from io import StringIO

from surfex.model.text import plain
from surfex.model.trace import MatrixRow

_HEADER = ("kind", "id", "role", "file", "line", "state", "spec", "code", "tests", "lacks", "basis")
# Where a cell may start: some locales split a line at semicolons, whatever the quotes say.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


def matrix_csv(rows: Iterable[MatrixRow]) -> str:
    """A line for each item. A cell with several values has one on each of its lines."""
    text = StringIO()
    writer = csv.writer(text)
    writer.writerow(_HEADER)
    for row in rows:
        item = row.item
        single = (item.kind, item.id, item.role, item.file, str(item.line), row.state)
        several = (row.units, row.code, row.tests, row.lacks, row.bases)
        writer.writerow(
            [
                *map(_without_formulas, single),
                *("\n".join(map(_without_formulas, cell)) for cell in several),
            ]
        )
    return text.getvalue()


def _without_formulas(value: str) -> str:
    """Puts an apostrophe before `=1+1`, so that a spreadsheet shows it and does not run it."""
    return _FORMULA.sub(r"\1'", plain(value))
