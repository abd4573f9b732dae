"""Surfex's own comments: block markers, ids, and the markers that excuse a unit from tests."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from surfex.model.items import Marker
from surfex.scan.markdown.citations import without_spans
from surfex.scan.markdown.document import Document, span
from surfex.scan.markdown.inline import COMMENT

ID = r"\w[\w.-]*"

_OURS = re.compile(r"<!--\s*(?:/\s*surfex|surfex\s*:)")
_SAYS = re.compile(r"<!--\s*surfex\s*:\s*(.*?)\s*-->", re.DOTALL)
_CLOSES = re.compile(r"<!--\s*/\s*surfex\s*-->")
_MDX_COMMENT = re.compile(r"(?P<span>`+[^`]*`+)|\{/\*(?! *#[\w.-]+ *\*/)(?P<text>.*?)\*/\}", re.S)
_MDX_IMPORTS = re.compile(r"""(?:import\s[^"']*["'][^"'\n]+["'];?\s*)+""")
_MARKERS = re.compile(
    r"deferred:?(?:\s+(?P<deferred>.+))?|class\s+(?P<class>[\w-]+(?:\s*:.*)?)"
    r"|by\s+inspection(?:\s*:\s*(?P<inspection>.+))?",
    re.DOTALL,
)
_USAGE = (
    "a marker is `<!-- surfex: ID -->`, `<!-- /surfex -->`, `<!-- surfex: deferred REFERENCE -->`, "
    "`<!-- surfex: class NAME: REASON -->` or `<!-- surfex: by inspection -->`"
)
_MISPLACED = (
    "a marker is hidden here: put it alone on its line, with a blank line between it and other "
    "HTML. An id may also start a paragraph, a list item or a row"
)


def with_comments(document: Document) -> list[Token]:
    """The document's tokens, with each of our comments read.

    One that stands alone becomes a token: `block_open`, `block_close`, `id` or `marker`. One in
    a line of text moves to the `meta` of that text, under "id" or "marker".
    """
    tokens: list[Token] = []
    is_mdx, included = document.path.endswith(".mdx"), 0
    for token in document.tokens:
        if token.type in ("include_open", "include_close"):
            included += token.nesting
        if included:
            tokens.append(token.copy(meta={**token.meta, "included": True}))
            continue
        if is_mdx and token.type == "inline":
            token = token.copy(content=_without_mdx(token.content))
        if "surfex" not in token.content or token.type not in ("inline", "html_block"):
            tokens.append(token)
        elif token.type == "inline":
            tokens.append(_inline(document, token))
        else:
            tokens += _html(document, token)
    if is_mdx:
        tokens = _with_lone_comments_lifted(tokens)
    _pair_blocks(document, tokens)
    return tokens


def _without_mdx(text: str) -> str:
    """MDX has no HTML comments, and its imports are not shown."""
    if _MDX_IMPORTS.fullmatch(text):
        return ""
    return _MDX_COMMENT.sub(lambda found: found["span"] or f"<!--{found['text']}-->", text)


def _with_lone_comments_lifted(tokens: list[Token]) -> list[Token]:
    """In MDX a comment on its own line is parsed as a paragraph."""
    lifted: list[Token] = []
    for token in tokens:
        text = lifted[-1] if token.type == "paragraph_close" else None
        if text and "comments" in text.meta and not text.content:
            lifted[-2:] = [each.copy(level=token.level) for each in text.meta["comments"]]
        else:
            lifted.append(token)
    return lifted


def _html(document: Document, block: Token) -> Iterator[Token]:
    text = block.content.strip()
    if not COMMENT.sub("", text).strip():
        ours = [found[0] for found in COMMENT.finditer(text) if _OURS.match(found[0])]
        yield from [_comment(document, block, comment) for comment in ours]
    elif _OURS.match(text):  # CommonMark takes the rest of the comment's line as HTML
        yield Token("paragraph_open", "p", 1, map=block.map, level=block.level)
        inline = Token("inline", "", 0, map=block.map, level=block.level + 1, content=text)
        yield _inline(document, inline)
        yield Token("paragraph_close", "p", -1, level=block.level)
    elif _found_in(text):
        raise document.error(block, _MISPLACED)
    else:
        yield block


def _found_in(text: str) -> list[str]:
    comments = re.findall(r"<!--(?>(?:(?!-->).)*)(?:-->)?", without_spans(text), re.DOTALL)
    return [comment for comment in comments if _OURS.match(comment)]


def _inline(document: Document, inline: Token) -> Token:
    text, meta, comments = inline.content, dict(inline.meta), []
    for comment in _found_in(text):
        token = _comment(document, inline, comment)
        comments.append(token)
        is_first = text.lstrip().startswith(comment)
        text = text.replace(comment, "\n" * comment.count("\n"), 1)
        if token.type == "marker":
            # It keeps its place, as the lines of a paragraph may turn out to be several rules.
            line = inline.content.count("\n", 0, inline.content.index(comment))
            meta.setdefault("markers", []).append((line, token.meta["marker"]))
        elif token.type == "id" and is_first and "id" not in meta:
            meta["id"] = token.meta["id"]
        elif text.strip():
            raise document.error(inline, _MISPLACED)
    if comments:
        meta["comments"] = comments
    return inline.copy(content=text if text.strip() else "", meta=meta)


def _comment(document: Document, at: Token, comment: str) -> Token:
    token = Token("block_close", "", 0, map=at.map, level=at.level)
    if _CLOSES.fullmatch(comment):
        return token
    said = _SAYS.fullmatch(comment)
    words = said[1] if said else ""
    if re.fullmatch(ID, words):
        token.type, token.meta["id"] = "id", words
    if marker := _MARKERS.fullmatch(words):
        detail = " ".join((marker[marker.lastgroup] if marker.lastgroup else "").split())
        line = span(at)[0] + at.content.count("\n", 0, max(at.content.find(comment), 0))
        if words.startswith("by"):
            token.meta["marker"] = Marker("inspection", detail, line)
        else:
            token.meta["marker"] = Marker("class" if marker["class"] else "deferred", detail, line)
        token.type = "marker"
    if not token.meta:
        raise document.error(at, _USAGE)
    return token


def _pair_blocks(document: Document, tokens: list[Token]) -> None:
    """An id opens a block if it is closed before the next id or heading."""
    last: Token | None = None
    for token in tokens:
        if token.type == "block_close":
            if last is None:
                cause = "this comment closes no block: a block cannot hold a heading or another id"
                raise document.error(token, cause)
            last.type, last = "block_open", None
        elif token.type == "id" or (token.type == "marker" and "id" in token.meta and not last):
            last = token  # a block may be called `deferred`
        elif token.type == "heading_open" and token.level == 0:
            last = None
