"""The web page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import Error, expect

from tests.recipes import HINT, LIMITS, MODULE, RECEIVING, SENDING
from tests.report.opening import chromium

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!--<script>"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a project's report. It must ask for nothing, and break no rule of its own policy."""
    file, faults = tmp_path / "report.html", []
    page = browser.new_page(offline=True)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda to: to.url.startswith(file.as_uri()) or faults.append(to.url))

    def open_report(repo):
        repo.surfex("report", "-o", str(file))
        page.goto(file.as_uri())
        return page

    open_report.faults = faults
    yield open_report
    page.close()
    assert faults == []


def test_states_stand_in_the_margin_and_the_keyboard_reaches_the_details(wren, opened):
    wren.edit(MODULE, "queue.pop(0)", "queue.pop()")
    page = opened(wren)
    expect(page.locator("#verdict")).to_contain_text("not aligned")
    expect(page.locator(".score").first).to_contain_text("8 of 11")
    expect(page.locator("article h2")).to_have_text(["Sending", "Receiving", "Limits"])
    expect(page.locator(".margin")).to_have_text(["current", "current", "dangling", "current"])
    for id in (SENDING, HINT, RECEIVING):
        page.keyboard.press("j")
        expect(page.locator("aside h2")).to_have_text(id)
    panel = page.locator("aside")
    sides = "verifies: current,implements: dangling,tests: dangling"
    expect(panel.get_by_role("img")).to_have_accessible_name(sides)
    for text in ("return queue.pop()", "def test_recv", "confirm --evidence", "signed by SHA256:"):
        expect(panel).to_contain_text(text)
    expect(panel).to_contain_text(f"commit {wren.git('rev-parse', '--short=8', 'HEAD')}")
    page.keyboard.press("Enter")
    expect(panel).to_be_focused()
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(page.locator(".margin").nth(2)).to_be_focused()
    page.go_back()
    expect(page.locator("aside h2")).to_have_text(RECEIVING)
    page.get_by_role("link", name="Problems").click()
    expect(page.locator("#problems h3")).to_have_text(["Failing (2)", "For information (1)"])


def test_the_matrix_is_searched_filtered_and_shown_in_batches(wren, opened):
    wren.append("spec.md", "".join(f"\n## Rule {n}\n\nText {n}.\n" for n in range(150)))
    wren.edit(MODULE, "queue.pop(0)", "queue.pop()")
    page = opened(wren)
    rows = page.locator("#rows tbody th")
    page.keyboard.press("/")
    expect(rows).to_have_count(100)
    page.get_by_role("button", name="Show more (54 left)").click()
    expect(rows).to_have_count(154)
    page.keyboard.press("/")
    page.keyboard.type("PEER test_send")
    expect(rows).to_have_text([SENDING])
    page.keyboard.press("Enter")
    expect(page.locator("aside h2")).to_have_text(SENDING)
    page.get_by_role("searchbox").clear()
    page.get_by_label("State").select_option("Failing")
    expect(rows).to_have_text([RECEIVING])
    page.locator(".score", has_text="Code").click()
    expect(rows).to_have_text(["wren", "wren.recv"])


def test_names_notes_and_the_specs_own_html_stay_text(wren, opened):
    text = f"""
## `{MARKUP}`

<script>document.title = 'ran'</script>

Inline <b onclick="x">tag</b>, [a link](javascript:alert(1)), ![far](https://example.invalid/a.png)
![near](dot.svg) and [another unit](spec.md#limits).

| a |
|--:|
| 1 |
"""
    wren.write({"dot.svg": PICTURE})
    wren.append("spec.md", text)
    wren.surfex("mark", f"spec.md#Messaging/{MARKUP}", "--needs-update", "--note", MARKUP)
    page = opened(wren)
    page.locator(".margin").last.click()
    article = page.locator("article")
    expect(page.locator("aside blockquote")).to_have_text(MARKUP)
    for shown in (MARKUP, "<script>document", '<b onclick="x">', "(javascript:alert(1))", "![far]"):
        expect(article).to_contain_text(shown)
    expect(page.locator("img")).to_have_js_property("naturalWidth", 7)
    expect(article.locator("td")).to_have_css("text-align", "right")
    expect(article.locator("p a")).to_have_text(["another unit"])
    article.locator("p a").click()
    expect(page.locator("aside h2")).to_have_text(LIMITS)
    assert page.title() == "validated_wren: Surfex report"


def test_its_policy_stops_a_script_that_is_not_its_own(wren, opened):
    page = opened(wren)
    with pytest.raises(Error, match="Content Security Policy"):
        page.add_script_tag(content="document.title = 'ran'")
    assert page.title() != "ran"
    opened.faults.clear()


def test_it_follows_the_systems_theme_and_can_be_switched(repo, opened):
    pages = {
        "a.md": "---\ntitle: x\n---\nOpening words.\n",
        "b.md": "\ufeffSetext\r\n===\r\nText.\r\n",
    }
    repo.write({".surfex.toml": 'sources = ["*.md"]\n', **pages})
    page = opened(repo)
    expect(page.locator("article")).to_have_text("incompleteOpening words.")
    page.get_by_role("link", name="b.md").click()
    expect(page.locator("article h1")).to_have_text("Setext")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="Light / dark").click()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_an_unlisted_key_shows_in_the_history(wren, opened):
    wren.write({".surfex/allowed_signers": ""})
    page = opened(wren)
    page.locator(".margin", has_text="untrusted").first.click()
    expect(page.locator("aside")).to_contain_text("signed by the unlisted key")


def test_a_large_report_is_compressed_and_reads_the_same(repo, opened, tmp_path):
    spec = f"# Größe\n\n`{MARKUP}`\n\n```\n" + f"{'padding ' * 10}\n" * 8000 + "```\n"
    repo.write({".surfex.toml": 'sources = ["spec.md"]\n', "spec.md": spec})
    page = opened(repo)
    expect(page.locator("article h1")).to_have_text("Größe")
    expect(page.locator("article p")).to_have_text(MARKUP)
    assert (tmp_path / "report.html").stat().st_size < len(spec) / 10
