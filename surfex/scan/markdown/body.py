"""The text of one unit, in a form that reflowing does not change."""

import re

from markdown_it.token import Token

from surfex.scan.digest import digest

# Paragraphs leave no mark, so that blank lines change nothing.
_MARKS = {
    "blockquote_open": "\1quote",
    "blockquote_close": "\1end",
    "bullet_list_open": "\1list",
    "bullet_list_close": "\1end",
    "ordered_list_open": "\1steps",
    "ordered_list_close": "\1end",
    "list_item_open": "\1item",
    "heading_open": "\1heading",
    "hr": "\1rule",
}
_ONLY_COMMENTS = re.compile(r"(?:\s*<!--(?:(?!-->).)*+-->)+\s*", re.DOTALL)
_MYST_LABEL = re.compile(r"\([\w.:-]+\)=")
# Chinese and Japanese wrap between any two characters.
_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"


class Body:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.has_text = False

    def version(self) -> str:
        text = " ".join(self._pieces)
        if not text.isascii():
            text = re.sub(f"(?<={_UNSPACED}) (?={_UNSPACED})", "", text)
        return digest(text)

    def add(self, token: Token) -> None:
        if token.type == "inline":
            if not _MYST_LABEL.fullmatch(token.content):  # it names the next section
                self._add_words(token.content)
                self.has_text = True
        elif token.type in ("fence", "code_block"):
            self._add_code(token.info, token.content)
        elif token.type == "html_block":
            self._add_words(token.content)
            self.has_text |= not _ONLY_COMMENTS.fullmatch(token.content)
        elif token.type in _MARKS:
            self._pieces.append(f"{_MARKS[token.type]}{token.attrs.get('start', '')}")

    def add_link(self, label: str, target: str) -> None:
        self._add_words(f"\1link {label} {target}")

    def add_row(self, row: str) -> None:
        cells = row.removeprefix("|").removesuffix("|")
        self._add_words(f"\1row {cells.replace('|', ' | ')}")
        self.has_text = True

    def add_hint(self, fence: Token) -> None:
        self._add_code("", fence.content.replace("\xa0", " "))  # it is prose, and gets pasted

    def _add_words(self, text: str) -> None:
        self._pieces += text.split()

    def _add_code(self, info: str, code: str) -> None:
        lines = "\n".join(line.rstrip() for line in code.split("\n")).strip("\n")
        self._pieces.append(f"\1code {info.strip()}\n{lines}\n\1end")
        self.has_text = True
