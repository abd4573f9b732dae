"""The steps of `init` and `doctor`, for a terminal."""

from surfex.model.team import SetupStep
from surfex.model.text import plain
from surfex.report.terminal import next_step, style

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}
_INDENT = " " * 16


def step_text(step: SetupStep) -> str:
    label = style(f"{step.level:<8}", fg=_COLOURS[step.level]) + f"{step.topic:<8}"
    lines = [label + f"\n{_INDENT}".join(map(plain, filter(None, step.message.split("\n"))))]
    if step.message.endswith(":"):  # lines for a script, where a here-document cannot be indented
        lines += ["", step.repair, ""]
    elif step.repair:
        lines.append(_INDENT + next_step(step.repair).lstrip())
    return "\n".join(lines)
