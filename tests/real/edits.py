"""Seeded edits that change behaviour, and so must change the version of all that reach them."""

import ast
import random
import statistics

from tests.real.reach import Reach
from tests.real.rewrites import FUNCTIONS
from tests.scan.python.snapshots import Cache, Snapshot

EDITS = 200
SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.And: ast.Or, ast.Or: ast.And, ast.Mod: ast.Mult}
SWAPS |= {
    ast.Eq: ast.NotEq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.Lt: ast.LtE,
    ast.In: ast.NotIn,
}


def missed_changes(project):
    reach, rng = Reach(project), random.Random(0)
    snapshot, cache = Snapshot(project.files), Cache()
    missed, silent, dangled = [], [], []
    for definition, node, text in seeded_edits(reach, rng):
        path, original = definition.path, project.files[definition.path]
        snapshot.write(path, spliced(original, node, text))
        changed = set(project.differing(project.scan(snapshot, cache)))
        snapshot.write(path, original)
        place = f"{path}:{node.lineno} {definition.name}"
        if unchanged := reach.items_reaching(definition) - changed:
            missed.append(f"{place} left {min(unchanged)}")
        (dangled if changed else silent).append(len(changed) or place)
    yield "seeded edits", len(dangled) + len(silent)
    yield "missed changes", missed
    yield "items changed by one edit, median", statistics.median_low(dangled)
    yield "items changed by one edit, worst", max(dangled)
    yield "edits that nothing reaches by name", silent


def seeded_edits(reach, rng):
    """Each kind of edit in turn, at a random definition that allows it."""
    everything = [each for definitions in reach.definitions.values() for each in definitions]
    named = [each for each in everything if each.name not in ("__all__", "pytestmark")]
    code = [each for each in named if each.path in reach.code]
    suite = [each for each in named if each.path not in reach.code]
    kinds = [
        (code, operators),
        ([each for each in code if isinstance(each.node, ast.Assign)], constants),
        (code, defaults),
        ([each for each in code if each.name[0] == "_" != each.name[-1]], statements),
        (code, bases),
        ([each for each in suite if each.is_fixture or each.name == "setUp"], statements),
        ([each for each in suite if not each.name.startswith("test")], statements),
    ]
    for number in range(EDITS):
        definitions, sites = kinds[number % len(kinds)]
        while not (found := list(sites((definition := rng.choice(definitions)).node))):
            pass
        yield definition, *rng.choice(found)


def spliced(source, node, text):
    lines = source.splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: node.end_lineno - 1])) + node.end_col_offset
    return source[:start] + text.encode() + source[end:]


def expressions(root):
    """Not those in f-strings, whose positions Python 3.11 gets wrong, nor in a class's members."""
    pending = [] if isinstance(root, ast.ClassDef) else [root]
    for node in pending:
        yield node
        if not isinstance(node, ast.JoinedStr):
            pending += ast.iter_child_nodes(node)


def operators(root):
    for node in expressions(root):
        match node:
            case ast.BinOp(left, op, right) if type(op) in SWAPS:
                yield node, f"({ast.unparse(ast.BinOp(left, SWAPS[type(op)](), right))})"
            case ast.BoolOp(op, values):
                yield node, f"({ast.unparse(ast.BoolOp(SWAPS[type(op)](), values))})"
            case ast.Compare(left, [op], rights) if type(op) in SWAPS:
                yield node, f"({ast.unparse(ast.Compare(left, [SWAPS[type(op)]()], rights))})"


def constants(root):
    return [(node, "987654") for node in expressions(root) if isinstance(node, ast.Constant)]


def defaults(root):
    return [(node, "987654") for node in root.args.defaults] if isinstance(root, FUNCTIONS) else []


def bases(root):
    return [(node, "Another") for node in getattr(root, "bases", ())]


def statements(root):
    kinds = (ast.Return, ast.Assign, ast.Raise, ast.Assert)
    found = [node for node in expressions(root) if isinstance(node, kinds) and node is not root]
    return [(node, "raise Another") for node in found]
