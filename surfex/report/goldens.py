"""The goldens' text. It has no hashes, times or line numbers, so only real changes show."""

from surfex.model.status import Completeness, Status
from surfex.report.listings import score_text
from surfex.report.markdown_syntax import code, prose, table

_NOTICE = "Written by `git surfex goldens --write`. Do not edit."


def relations_page(status: Status) -> str:
    relations = [
        (code(each.ends[0].id), each.type, code(each.ends[1].id), each.state, each.basis)
        for each in status.relations
        if each.state != "retired"
    ]
    blocks = ["# Relations", _NOTICE, table(("From", "Type", "To", "State", "Basis"), relations)]
    for title, flag in (("Deviating", "deviating"), ("Marked", "mark"), ("Deferred", "deferred")):
        found = [each for each in status.findings if each.flag == flag]
        if rows := sorted((code(each.id), prose(each.message)) for each in found):
            blocks += [f"## {title}", table(("Unit", "Why"), rows)]
    return "\n\n".join(blocks) + "\n"


def completeness_page(report: Completeness) -> str:
    scores = [*report.kinds.items(), ("overall", report.overall)]
    rows = [(kind, score_text(score)) for kind, score in scores]
    blocks = ["# Completeness", _NOTICE, table(("Kind", "Complete"), rows)]
    if lacking := sorted(
        (each.kind, code(each.id), prose("; ".join(each.lacks))) for each in report.incomplete
    ):
        blocks += ["## Incomplete", table(("Kind", "Item", "Lacks"), lacking)]
    return "\n\n".join(blocks) + "\n"
