"""Prints figures for docs/accuracy.md, for real projects that you have checked out.

    python -m tests.real.specs --prettier PATH --mdformat PATH FOLDER/KIND/PROJECT...

KIND is spec-kit, kiro, openspec, table, tracey or site. Each project is copied, and the
`git-surfex` on the PATH sets the copy up. Its requirements are counted here line by line, with
none of Surfex's code.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ID = r"[A-Z]+(?:-[A-Z]+)*-?\d+"
# The files of each kind, and the lines in them that state a requirement.
KINDS = {
    "spec-kit": (
        r"(?:.+/)?specs/[^/]+/spec\.md",
        rf"\s*[-*] \*\*{ID}\w*(?:\.\d+)?\b|\d+\. \W*(?:Given|前提|當)",
    ),
    "kiro": (r"\.kiro/specs/.+/requirements\.md", r"\d+\.\d+\.? |\d+\. "),
    "openspec": (
        r"openspec/(?:changes/(?!archive/)[^/]+/)?specs/.+/spec\.md",
        r"### Requirement:|#### Scenario:",
    ),
    "table": (r"(?i).*(?:srs|requirements)[^/]*\.md", rf"\| *\**{ID}(?:\.\d+)*\** *\|"),
    "tracey": (r".*spec.*\.md", r"(?:> )?r\["),
    "site": (r"docs/(?!.*(?i:changelog|history)).*\.mdx?", r"#{1,6} "),
}


def stated_lines(root, kind):
    files, pattern = KINDS[kind]
    for path in sorted(root.rglob("*.md*")):
        name = path.relative_to(root).as_posix()
        if path.is_file() and re.fullmatch(files, name):
            seen = set()
            for number, line in outside_fences(path.read_text(errors="replace")):
                found = re.match(pattern, line)
                if found and not (kind == "table" and found[0] in seen):
                    seen.add(found[0])  # a later table only refers to it
                    yield name, number


def outside_fences(text):
    fence, in_front_matter, is_removed = "", text.startswith("---"), False
    for number, line in enumerate(text.split("\n"), 1):
        opener = re.match(r"[\s>]*(`{3,}|~{3,})([^`]*)$", line)
        if in_front_matter:
            in_front_matter = number == 1 or line.strip() != "---"
        elif fence:
            fence = (
                "" if opener and opener[1].startswith(fence) and not opener[2].strip() else fence
            )
        elif opener:
            fence = opener[1]
        else:
            is_removed = line.startswith("## REMOVED") or (
                is_removed and not line.startswith("## ")
            )
            if not is_removed:
                yield number, line


def run(root, *command):
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


def units(root):
    done = run(root, "git-surfex", "scan", "--format", "json")
    if done.returncode:
        print(f"    {done.stderr.strip()}")
    return {item["id"]: item for item in json.loads(done.stdout or "[]") if item["kind"] == "spec"}


def changed_by(root, command, before):
    """The units whose id or version a formatter changes."""
    files = sorted({unit["location"]["file"] for unit in before.values()})
    originals = {file: (root / file).read_bytes() for file in files}
    knows_mdx = "prettier" in command[0]
    run(root, *command, *(file for file in files if knows_mdx or not file.endswith(".mdx")))
    after = units(root)
    rewritten = sum((root / file).read_bytes() != data for file, data in originals.items())
    for file, data in originals.items():
        (root / file).write_bytes(data)
    return rewritten, [
        id for id, unit in before.items() if after.get(id, {}).get("version") != unit["version"]
    ]


def measure(project, formatters, show):
    kind = project.parent.name
    with tempfile.TemporaryDirectory() as temporary:
        root = shutil.copytree(project, Path(temporary, "copy"), symlinks=True)
        run(root, "git", "init")
        set_up = run(root, "git-surfex", "init")
        print(f"{kind} {project.name}: init exits {set_up.returncode}")
        for line in set_up.stdout.splitlines():
            if re.match(r"problem|ok +spec", line):
                print(f"    {line}")
        found = units(root)
        own = [it for it in found.values() if kind == "site" or it["role"] == "rule"]
        places = {(unit["location"]["file"], unit["location"]["line"]) for unit in own}
        stated = list(stated_lines(root, kind))
        missed = [f"{file}:{line}" for file, line in stated if (file, line) not in places]
        print(f"    {len(stated) - len(missed)} of {len(stated)} are units", *missed[:show])
        for name, command in formatters.items():
            rewritten, changed = changed_by(root, command, found)
            print(f"    {name} rewrote {rewritten} files: {len(changed)} of {len(found)} changed")
            print("".join(f"        {id}\n" for id in changed[:show]), end="", flush=True)
    return len(stated) - len(missed), len(stated)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.real.specs", description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--prettier")
    parser.add_argument("--mdformat", help="with the plugins for the projects' own markdown")
    parser.add_argument("--show", type=int, default=5, help="how many of each finding to list")
    options, formatters = parser.parse_args(), {}
    if options.prettier:  # by default it also rewrites the code in fences, which counts
        plain = ("--no-config", "--embedded-language-formatting=off", "--write")
        formatters["Prettier"] = (options.prettier, *plain)
    if options.mdformat:
        formatters["mdformat"] = (options.mdformat,)
    counts = [measure(project, formatters, options.show) for project in options.projects]
    found, stated = map(sum, zip(*counts, strict=True))
    print(f"In all: {found:,} of {stated:,} ({found / stated:.1%})")


if __name__ == "__main__":
    main()
