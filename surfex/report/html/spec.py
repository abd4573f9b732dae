"""The spec's files as HTML, from the tokens that the scanner reads.

Each unit is an element that holds its id, for the script to put its state beside. Every tag is
written here: what an author wrote is escaped, or goes through `AuthorHtml`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape

from markdown_it.token import Token

from surfex.model.config import RequirementsTable
from surfex.model.items import Unit
from surfex.model.names import slug
from surfex.model.ports import Snapshot
from surfex.report.html.inline import InlineText
from surfex.report.html.tags import ALIGNMENTS, Attributes, opening
from surfex.report.html.targets import Targets, address
from surfex.scan.markdown.document import Document, plain_text, span
from surfex.scan.markdown.units import ANCHOR, find_rules

_LABEL = re.compile(r"^\(([\w.:-]+)\)=$", re.MULTILINE)
_TASK = re.compile(r"\[([ xX])\] ")
_ALERT = re.compile(r"\[!(note|tip|important|warning|caution)\][ \t]*(?:\n|$)", re.IGNORECASE)
_COLON_FENCE = re.compile(r":+ *\{?(?P<name>[\w:-]*)\}? *(?:\[(?P<bracketed>.*)\]|(?P<title>.*))")
_WARNS = re.compile(r"warning|caution|danger|error|attention|important|deprecated", re.IGNORECASE)
_ONLY_GROUPS = ("tabs", "tab-set", "grid", "grid-item", "container", "div")
_HOLD_A_RULE = ("list_item_open", "tr_open", "paragraph_open")


def spec_pages(
    snapshot: Snapshot, units: Sequence[Unit], config: RequirementsTable
) -> list[tuple[str, str]]:
    """The path and the HTML of each file that has a unit."""
    by_file: dict[str, list[Unit]] = {}
    for unit in units:
        by_file.setdefault(unit.file, []).append(unit)
    labels: dict[str, str] = {}
    for path in by_file:
        text = snapshot.read(path).decode(errors="replace").replace("\r", "")
        labels |= dict.fromkeys(_LABEL.findall(text), path)
    targets = Targets(snapshot, by_file, labels)
    return [
        (path, _Page(Document(path, snapshot.read(path), snapshot), own, config, targets).html())
        for path, own in by_file.items()
    ]


class _Page:
    def __init__(
        self, document: Document, units: list[Unit], config: RequirementsTable, targets: Targets
    ) -> None:
        self._path = document.path
        self._finder, self._rules, _ = find_rules(document, config)
        self._tokens = self._finder.tokens
        self._text = InlineText(document.path, document.env, targets)
        self._named = {unit.name: unit for unit in units}
        self._headed = {unit.line: unit for unit in units if unit.title}
        self._hints = {unit.line: unit for unit in units if unit.role == "test_hint"}
        self._slugs: Counter[str] = Counter()
        self._labels: list[str] = []  # MyST labels that wait for the next element
        self._out: list[str] = []
        self._body = self._out
        self._footnotes: dict[str, list[str]] = {}

    def html(self) -> str:
        preamble = self._named.get("(preamble)")
        self._out.append(opening("section", {"data-unit": preamble.id} if preamble else {}))
        wrapped: list[int] = []  # the last token of each rule that is open
        for index, token in enumerate(self._tokens):
            rule, attributes = self._rules.get(index), {}
            if rule and token.type != "heading_open":
                unit = self._named[rule.name]
                if token.type in _HOLD_A_RULE and rule.end == self._finder.closers[index]:
                    attributes = _unit_attributes(unit)
                    token.hidden = self._tokens[rule.end].hidden = False  # as in a tight list
                else:
                    self._out.append(opening("section", _unit_attributes(unit)))
                    wrapped.append(rule.end)
            piece = self._piece(index, token, attributes)
            self._out.append(piece)
            while wrapped and wrapped[-1] <= index:
                self._out.append("</section>")
                wrapped.pop()
        return "".join([*self._body, "</section>", self._footnote_list()])

    def _piece(self, index: int, token: Token, attributes: Attributes) -> str:
        match token.type:
            case "inline":
                return self._inline(index, token)
            case "heading_open":
                return self._heading(index, token)
            case "fence" | "code_block":
                return self._code(token)
            case "html_block" if "markdown" in token.meta:
                return self._text.html(token.content)
            case "html_block":
                return self._text.author_html.rewritten(token.content)
            case "block_open":
                return _claim(self._named[token.meta["id"]])
            case "block_close":
                return "</section>"
            case "container_open":
                return self._callout(token.meta["name"], token.meta["title"])
            case "container_close":
                return "</figure>"
            case "footnote_reference_open":
                self._out = self._footnotes.setdefault(token.meta["label"], [])
            case "footnote_reference_close":
                self._out = self._body
            case "blockquote_open" if alert := self._alert(index):
                return alert
            case "paragraph_open" if self._is_markup(index) and not attributes:
                self._tokens[index + 2].hidden = True
            case _ if token.tag and not token.hidden and not token.type.startswith("include"):
                return self._tag(token, attributes)
        return ""

    def _tag(self, token: Token, attributes: Attributes) -> str:
        if token.nesting < 0:
            return f"</{token.tag}>"
        if "start" in token.attrs:
            attributes["start"] = str(token.attrs["start"])
        # The page's policy allows no inline style.
        if (align := str(token.attrs.get("style")).removeprefix("text-align:")) in ALIGNMENTS:
            attributes["class"] = align
        if token.level == 0:
            attributes["dir"] = "auto"
        if self._labels:
            attributes["data-anchors"] = "\n".join(
                [*self._labels, attributes.get("data-anchors", "")]
            )
            self._labels = []
        return opening(token.tag, attributes)

    def _heading(self, index: int, heading: Token) -> str:
        inline = self._tokens[index + 1]
        text = inline.content.strip()
        anchor = ANCHOR.search(text)
        inline.content = text[: anchor and anchor.start()].rstrip()
        first = slug(plain_text(inline.content))
        repeats = self._slugs[first]
        self._slugs[first] += 1
        names = [f"{first}-{repeats}" if repeats else first]
        if anchor:
            names.append(anchor["id"] or anchor["mdx"])
        unit = self._headed.get(span(heading)[0]) if heading.level == 0 else None
        if unit:
            names += [unit.name, *unit.labels]
        section = f"</section>{opening('section', {'data-unit': unit.id})}" if unit else ""
        return section + self._tag(heading, {"data-anchors": "\n".join(names)})

    def _is_markup(self, paragraph: int) -> bool:
        """Whether it is only a `:::` line or a MyST label."""
        opener, inline = self._tokens[paragraph : paragraph + 2]
        return "colon_fence" in opener.meta or bool(_LABEL.fullmatch(inline.content))

    def _inline(self, index: int, inline: Token) -> str:
        text, before = inline.content, self._tokens[index - 1]
        if before.type == "container_open":
            return ""  # its title, which is written already
        if "colon_fence" in before.meta and (fence := _COLON_FENCE.fullmatch(text)):
            title = fence["bracketed"] or fence["title"] or ""
            return self._callout(fence["name"], title) if fence["name"] else "</figure>"
        if label := _LABEL.fullmatch(text):
            self._labels.append(label[1])
            return ""
        if (task := _TASK.match(text)) and self._tokens[index - 2].type == "list_item_open":
            box = f'<input type="checkbox" disabled{" checked" * (task[1] != " ")}>'
            return box + self._text.html(text[task.end() :])
        return self._text.html(text)

    def _code(self, token: Token) -> str:
        code = f"<pre><code>{escape(token.content)}</code></pre>"
        hint = self._hints.get(span(token)[0])
        return f"{_claim(hint)}{code}</section>" if hint else code

    def _callout(self, name: str, title: str) -> str:
        """An admonition, a tab, a directive or an alert."""
        kind = name.partition(" ")[0]
        is_plain = not kind or kind.startswith("tab") or kind in _ONLY_GROUPS
        look = "" if is_plain else "warning" if _WARNS.fullmatch(kind) else "note"
        label = "" if is_plain or kind == "admonition" else escape(kind.capitalize())
        caption = ": ".join(filter(None, (label, self._text.html(title))))
        figure = opening("figure", {"class": look, "dir": "auto"})
        return f"{figure}<figcaption>{caption}</figcaption>" if caption else figure

    def _alert(self, index: int) -> str:
        """A forge's `> [!NOTE]`."""
        if self._tokens[index + 1].type != "paragraph_open":
            return ""
        inline = self._tokens[index + 2]
        alert = _ALERT.match(inline.content)
        if not alert:
            return ""
        inline.content = inline.content[alert.end() :]
        self._tokens[self._finder.closers[index]].tag = "figure"
        return self._callout(alert[1], "")

    def _footnote_list(self) -> str:
        """In the order of their use. An unused footnote is spec text, so it is listed too."""
        numbers, items = self._text.footnote_numbers, []
        for label in self._footnotes:
            numbers.setdefault(label, len(numbers) + 1)
        for label, number in numbers.items():
            back = {
                "href": address(self._path, f"fnref:{number}"),
                "aria-label": "Back to the text",
            }
            item = opening("li", {"data-anchors": f"fn:{number}"})
            note = "".join(self._footnotes.get(label, ())).removesuffix("</p>")
            items.append(f"{item}{note} {opening('a', back)}↩</a></li>")
        return (
            f'<section class="footnotes"><hr><ol>{"".join(items)}</ol></section>' if items else ""
        )


def _unit_attributes(unit: Unit) -> Attributes:
    return {"data-unit": unit.id, "data-anchors": "\n".join((unit.name, *unit.labels))}


def _claim(unit: Unit) -> str:
    return opening("section", {**_unit_attributes(unit), "class": "claim"})
