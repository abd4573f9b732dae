"""Whether the scanned test ids are those that pytest collects."""

import json

from tests.real.projects import run

COLLECT = """
import json, sys, pytest

class Listing:
    ids, unread = set(), set()
    def pytest_itemcollected(self, item):
        self.ids.add(item.nodeid.partition("[")[0])
    def pytest_collectreport(self, report):
        if not report.passed:
            self.unread.add(report.nodeid)

options = ["-o", "python_files=test*.py", "-o", "addopts=", "-W", "ignore", "--assert=plain"]
pytest.main(["--collect-only", "-qq", "--rootdir=.", *options, "tests"], [Listing()])
print("\\n" + json.dumps([sorted(Listing.ids), sorted(Listing.unread)]))
"""


def compare_ids(project):
    """Files that pytest can't import here, for want of a platform or a library, are left out."""
    output = run(project.python, "-c", project.setup + COLLECT, cwd=project.root)
    collected, unread = json.loads(output.splitlines()[-1])
    tests = (id for id in project.versions if "::" in id)
    scanned = {id for id in tests if not id.startswith(tuple(unread))}
    yield "code items", len(project.versions) - sum("::" in id for id in project.versions)
    yield "tests that pytest collects", len(collected)
    yield "files or classes that pytest skips here", len(unread)
    yield "collected but not scanned", sorted(set(collected) - scanned)
    yield "scanned but not collected", sorted(scanned - set(collected))
