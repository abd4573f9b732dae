import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surfex.model.errors import SurfexError
from surfex.scan.markdown import read_units
from tests.faults.size import scaled


def units(text):
    data = text if isinstance(text, bytes) else text.encode()
    return {unit.id.removeprefix("s.md#"): unit for unit in read_units("s.md", data)}


def versions(text):
    return {id: unit.version for id, unit in units(text).items()}


def changed(before, after):
    old, new = versions(before), versions(after)
    return sorted(id for id in old.keys() | new.keys() if old.get(id) != new.get(id))


def cited(text):
    return [c.name for unit in units(text).values() for c in unit.citations]


SPEC = """\
Before any heading.

# Messaging

An overview
on two lines.

## Limits {#limits}

Messages are bounded.

<!-- surfex: max-len -->
A message is at most 512 bytes: `wren.send(peer, text)` refuses more.

```test max-len-test
given 513 bytes
    then it is refused
```
<!-- /surfex -->

> A quoted
> remark.

- first
  item
- second

| size | result |
|---|---|
| 513 | refused |
"""


@pytest.mark.verifies("spec-units")
def test_units_have_roles_places_and_a_unit_around_them():
    found = [(id, u.role, u.within, u.line, u.end_line) for id, u in units(SPEC).items()]
    assert found == [
        ("(preamble)", "section", None, 1, 1),
        ("Messaging", "section", None, 3, 6),
        ("limits", "section", None, 8, 30),
        ("max-len", "block", "s.md#limits", 12, 19),
        ("max-len-test", "test_hint", "s.md#max-len", 15, 18),
    ]


def test_versions_are_pinned():
    assert versions(SPEC) == {
        "(preamble)": "s594074a250d996e",
        "Messaging": "sdfbdd127bfb9b60",
        "limits": "s533dd3f3b2459b9",
        "max-len": "s8335fafcdb14b2e",
        "max-len-test": "s3f76a6cba382a61",
    }


@pytest.mark.verifies("spec-versions")
@pytest.mark.parametrize(
    ("old", "new", "ids"),
    [
        ("An overview", "A summary", ["Messaging"]),
        ("are bounded", "are limited", ["limits"]),
        ("512 bytes", "1024 bytes", ["max-len"]),
        ("given 513", "given 514", ["max-len-test"]),
        ("    then it", "  then it", ["max-len-test"]),
        ("- second", "  - second", ["limits"]),
        ("| 513 | refused |", "| 513 | refused | always |", ["limits"]),
        ("remark.", "remark.\n\n[unused]: https://example.invalid/1", []),
        ("overview\non two", "overview on\n\n\ntwo", []),
        ("> A quoted\n> remark", "> A quoted remark", []),
        ("- first\n  item\n- second", "* first item\n\n* second", []),
        ("|---|---|\n| 513 | refused |", "| ---- | ------ |\n|513|refused   |", []),
        ("## Limits {#limits}", "Sizes {#limits}\n-----", []),
        ("```test max-len-test", "```test:max-len-test", []),
    ],
)
def test_an_edit_changes_only_its_own_unit(old, new, ids):
    assert old in SPEC
    assert changed(SPEC, SPEC.replace(old, new)) == ids


@pytest.mark.verifies("spec-versions")
def test_renaming_a_heading_changes_ids_below_it_and_no_version():
    before, after = versions("# A\none\n## B\ntwo"), versions("# Z\none\n## B\ntwo")
    assert after == {"Z": before["A"], "Z/B": before["A/B"]}


@pytest.mark.verifies("spec-versions")
@given(
    st.lists(st.text("abc`.,", min_size=1).map("w{}".format), min_size=1, max_size=30),
    st.integers(5, 80),
    st.sampled_from([("", ""), ("> ", "> "), ("- ", "  "), ("> 1. ", ">    ")]),
)
def test_reflowing_changes_nothing(words, width, prefixes):
    def page(width):
        first, rest = prefixes
        options = {"initial_indent": first, "subsequent_indent": rest, "break_long_words": False}
        return "# A\n" + textwrap.fill(" ".join(words), width, **options)

    assert versions(page(width)) == versions(page(10_000))


def test_a_link_definition_counts_where_it_is_used():
    page = "# A\nAs in [the RFC][Rfc].\n# B\nOther.\n\n[rfc]: https://example.invalid/1\n"
    assert changed(page, page.replace("/1", "/2")) == ["A"]


def test_a_table_in_a_list_ignores_its_bullet():
    page = "# A\n- | a |\n  |---|\n  | 1 |\n"
    assert changed(page, page.replace("- |", "* |")) == []


def test_an_anchor_may_stand_among_other_attributes():
    assert list(units("# A {#a .wide}")) == ["a"]


def test_unspaced_scripts_wrap_anywhere():
    assert changed("# 制限\n最大五百十二\nバイト。", "# 制限\n最大五百\n十二バイト。") == []


@pytest.mark.verifies("spec-versions")
@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SPEC.encode(),
        SPEC.replace("\n", "\r\n").encode(),
        SPEC.replace("\n", "\r").encode(),
        SPEC.replace("\n", " \n").encode(),
        SPEC.rstrip().encode(),
        SPEC.replace("513 bytes", "513\xa0bytes").replace("at most", "at\xa0most").encode(),
        f"---\n# generated\ntitle: Wren\n---\n{SPEC}".encode(),
        f"+++\n# generated\ntitle = 'Wren'\n+++\n{SPEC}".encode(),
    ],
    ids=["bom", "crlf", "cr", "trailing-space", "no-last-newline", "nbsp", "yaml", "toml"],
)
def test_a_file_as_users_save_it_reads_as_the_clean_one(saved):
    assert versions(saved) == versions(SPEC)


def test_a_page_that_opens_with_a_rule_loses_nothing():
    assert "A" in units("---\n\n# A\n\ntext\n\n---\n")


@pytest.mark.verifies("spec-units")
def test_every_heading_gives_a_usable_id():
    page = "Top\n===\n## The `send` *call*\n## [Links](x.md)\n## I/O\n## Größe 制限\n##\n"
    assert list(units(page)) == [
        "Top",
        "Top/The send call",
        "Top/Links",
        "Top/I/O",
        "Top/Größe 制限",
        "Top/(untitled)",
    ]


@pytest.mark.verifies("spec-units")
def test_siblings_with_one_name_are_two_units():
    page = "# Errors\n## Io\n# Errors\n## Io\n"
    assert list(units(page)) == ["Errors", "Errors/Io", "Errors~2", "Errors~2/Io"]


@pytest.mark.verifies("spec-units")
@pytest.mark.parametrize(
    "body",
    [
        "```\n# Not one\n<!-- surfex: x -->\n```",
        "````md\n# Not one\n```test x\ny\n```\n````",
        "<!--\n# Not one\n<!-- surfex: x -->",
        "Write `<!-- surfex: x -->` to open one.",
        "> # Not one",
        "```test\nno id\n```",
    ],
)
def test_headings_and_markers_that_are_quoted_are_body_text(body):
    assert list(units(f"# A\n\n{body}\n")) == ["A"]
    assert changed("# A\n", f"# A\n\n{body}\n") == ["A"]


def test_a_section_of_claims_and_comments_has_no_text_of_its_own():
    found = units("# A\n<!-- todo -->\n```test x\ny\n```\n# B\nwords")
    assert {id: unit.has_text for id, unit in found.items()} == {"A": False, "x": True, "B": True}


@pytest.mark.verifies("unreadable-specs")
@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("# A\n\n```py\nx\n\n# B\ntext\n", "s.md:3: this fence is never closed"),
        ("# A\n```", "s.md:2: this fence is never closed"),
        ("# A\n```py\nx\n# B\n```test b\ny\n```\n", "s.md:2: .* before the one on line 5"),
        ("# A\ntext\n\n<!-- surfex: x -->\n", "s.md:4: this id names nothing"),
        ("<!-- surfex: x -->\n# B\n<!-- /surfex -->", "s.md:3: this comment closes no block"),
        ("# A\n<!-- /surfex -->\n", "s.md:2: this comment closes no block"),
        ("# A\ntext <!-- surfex: x -->\n", "s.md:2: a marker is"),
        ("# A\n<div>\n<!-- surfex: x -->\n", "s.md:2: a marker is"),
        ("# A\n<!-- surfex: two words -->\n", "s.md:2: a marker is"),
        ("# A\n<!-- note\n\n# B\n", "s.md:2: <!-- is never closed"),
        ("# A {#x}\n\n```test x\ny\n```\n", "s.md:3: the id 'x' is already used on line 1"),
        ("```test a b\ny\n```\n", "s.md:1: 'a b' is not a valid id"),
        ("<div>\n```test x\ny\n```\n", "s.md:1: this HTML hides a test hint"),
        (">" * 500 + " deep", "s.md:1: nested more than 100 deep"),
        ("# A\n\ncaf\xe9".encode("latin-1"), "s.md:3: not UTF-8"),
        ("# A".encode("utf-16-le"), "s.md: has NUL bytes"),
    ],
)
def test_what_would_hide_a_requirement_is_an_error_with_its_line(page, message):
    with pytest.raises(SurfexError, match=message):
        units(page)


@pytest.mark.verifies("citations")
def test_citations_are_code_spans_outside_fences():
    page = (
        "# `wren.head`\n`wren.send(a,\nb)`, ``wren.Queue``, `@wren.deco`, `not a name`, "
        "\\`wren.escaped\\` <!-- `wren.hidden` -->\n\n```\n`wren.example`\n```\n"
        "| a |\n|---|\n| `Wren.send/3` |\n"
    )
    assert cited(page) == ["wren.head", "wren.send", "wren.Queue", "wren.deco", "Wren.send/3"]
    assert [c.line for c in units(page)["wren.head"].citations] == [1, 2, 3, 3, 10]


@pytest.mark.verifies("citations")
def test_roles_and_references_of_doc_tools_are_citations():
    page = (
        "{func}`~wren.a` :py:meth:`wren.B.c` {class}`the queue <wren.D>` {doc}`wren.page`\n"
        "[text][wren.e] [wren.f][] [`wren.g`][]\n\n::: wren.h\n"
    )
    assert cited(page) == [f"wren.{name}" for name in ("a", "B.c", "D", "e", "f", "g", "h")]


def test_a_role_is_also_tried_in_the_current_module():
    [unit] = units("```{currentmodule} wren\n```\n{func}`send`").values()
    assert [(c.name, c.guessed) for c in unit.citations] == [("send", False), ("wren.send", True)]


PIECES = ["# ", "## A", " {#a}", "\n", "\n\n", "```", "~~~", "test a", "`", "> ", "- ", "|", "---"]
PIECES += ["<!--", "-->", " surfex: a ", " /surfex ", "<pre>", "[a]: b", "\\", "\t", "x"]


@settings(max_examples=scaled(200, 10_000))
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_page_gives_sound_units_or_a_message_with_a_place(page):
    try:
        found = read_units("s.md", page.encode())
    except SurfexError as error:
        found, message = [], str(error)
        assert message.startswith("s.md:")
    ids = {unit.id for unit in found}
    assert len(ids) == len(found)
    assert all(unit.within in (None, *ids) and unit.line <= unit.end_line for unit in found)
