"""Times how long a report takes to open: python -m tests.report.opening FILE"""

import shutil
import statistics
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

_OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
_PAINTED = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)


@contextmanager
def chromium():
    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=_OFFLINE.split()
        )


def seconds_to_open(browser, file):
    with browser.new_page(offline=True) as page:
        page.goto(file.absolute().as_uri())
        page.wait_for_selector(".margin")
        return page.evaluate(_PAINTED) / 1000


if __name__ == "__main__":
    with chromium() as browser:
        times = [seconds_to_open(browser, Path(sys.argv[1])) for _ in range(5)]
    print(f"{statistics.median(times):.2f} s from the request to the first paint, median of 5")
