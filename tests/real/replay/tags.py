"""Writes the labels into upstream's test files, and reads tests and headings without Surfex."""

import ast
import re
from fnmatch import fnmatchcase

from tests.real.replay.typescript import typescript_tests

TAG = re.compile(r'@pytest\.mark\.verifies\("(.+)"\)|// surfex: verifies (.+)')


def tests_in(path, source):
    """Each test's name, the index of its first line, and its code without layout or tags."""
    if path.endswith(".ts"):
        yield from typescript_tests(source)
        return
    if path.endswith(".go"):
        for match in re.finditer(r"^func ((?:Test|Example)\w*)\(.*?^}", source, re.M | re.S):
            yield match[1], source.count("\n", 0, match.start()), " ".join(match[0].split())
        return
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            line = min(each.lineno for each in [node, *node.decorator_list])
            yield node.name, line - 1, ast.dump(node)


def labels_of(name, labels):
    return [label for label, patterns in labels.items() if _matches(name, patterns)]


def _matches(name, patterns):
    """Patterns are the words of a string or, where the names of tests have spaces, a list."""
    listed = patterns.split() if isinstance(patterns, str) else patterns
    return any(fnmatchcase(name, pattern) for pattern in listed)


def tagged(path, source, labels, spellings):
    """The source with its tags. `spellings` maps a label to its present tag, or to "" for none."""
    lines = source.splitlines(keepends=True)
    form = '@pytest.mark.verifies("{}")\n' if path.endswith(".py") else "// surfex: verifies {}\n"
    for name, line, _ in sorted(tests_in(path, source), key=lambda test: -test[1]):
        indent = re.match(r"\s*", lines[line])[0]
        tags = [spellings.get(label, label) for label in labels_of(name, labels)]
        lines[line:line] = [indent + form.format(tag) for tag in tags if tag]
    text = "".join(lines)
    if path.endswith(".py") and not re.search(r"^import pytest$", text, re.M):
        text = re.sub(
            r"^(?=import |from (?!__future__))", "import pytest\n", text, count=1, flags=re.M
        )
    return text


def tags_in(source):
    return [match[1] or match[2] for match in TAG.finditer(source)]


def sections(markdown):
    """The words under each heading, down to the next one."""
    found, title, fenced = {"": []}, "", False
    for line in markdown.splitlines():
        fenced ^= line.lstrip().startswith("```")
        if not fenced and (heading := re.match(r"#+ (.+)", line)):
            title = heading[1].replace("`", "").strip()
            found.setdefault(title, [])
        else:
            found[title] += line.split()
    return found
