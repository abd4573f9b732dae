"""Which class the config's rules put a definition in."""

from functools import cache
from typing import TYPE_CHECKING

from surfex.engine.graph import Graph, Link
from surfex.model import limits
from surfex.model.config import ClassRule, Config
from surfex.model.errors import SurfexError
from surfex.model.items import Code

if TYPE_CHECKING:
    import regex


def class_of(config: Config, code: Code) -> str | None:
    """The class of the first rule that matches."""
    return next((rule.class_ for rule in config.rules if _matches(rule, code)), None)


def why_not_excused(graph: Graph, code: Code, class_: str) -> str | None:
    """Why this class cannot excuse this definition."""
    for link in graph.out_of("implements", code.id):
        if link.ends_exist:
            return f"it implements {link.target}"
    matched = class_of(graph.config, code)
    if matched == class_:
        return None
    return f"a rule of {matched} matches it first" if matched else "no rule matches it"


def why_stale(graph: Graph, excuse: Link) -> str | None:
    code = graph.scan.code.get(excuse.target)
    return why_not_excused(graph, code, excuse.source) if code and excuse.ends_exist else None


def _matches(rule: ClassRule, code: Code) -> bool:
    if rule.kinds and code.role not in rule.kinds:
        return False
    parent, _, name = code.id.rpartition(".")
    named = _found(rule.name, name) or (code.role == "module" and _found(rule.name, code.id))
    return named and _found(rule.parent, parent)


def _found(pattern: str | None, text: str) -> bool:
    try:
        return pattern is None or bool(_compiled(pattern).search(text, timeout=limits.RULE_SECONDS))
    except TimeoutError:
        raise SurfexError(f"the rule pattern {pattern!r} takes too long on {text}") from None


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex  # unlike `re`, it can be given a time limit

    return regex.compile(pattern)
