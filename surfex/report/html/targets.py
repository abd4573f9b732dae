"""Where a spec's links lead in the report, and its images as data."""

import posixpath
from base64 import b64encode
from collections.abc import Collection, Mapping
from contextlib import suppress
from urllib.parse import unquote, urlencode

from surfex.model.errors import SurfexError
from surfex.model.ports import Snapshot
from surfex.report.html.tags import Attributes, as_text, opening

_EXTERNAL = ("http://", "https://", "mailto:")
_IMAGE_TYPES = {
    **{name: f"image/{name}" for name in ("avif", "png", "gif", "jpeg", "webp")},
    "jpg": "image/jpeg",
    "svg": "image/svg+xml",
}
_IMAGE_BYTES = 16 * 2**20  # in the whole report; later images are shown by name
# Site generators link to a page without its extension, or by its folder.
_PAGE_ENDINGS = ("", ".md", ".mdx", "/index.md", "/README.md")


def address(file: str, anchor: str) -> str:
    """The address of an anchor in a file. With no anchor, it is that of the file's top."""
    return "#/spec?" + urlencode({"file": file, "at": anchor or "top"})


class Targets:
    def __init__(
        self, snapshot: Snapshot, pages: Collection[str], labels: Mapping[str, str]
    ) -> None:
        self._snapshot, self._pages, self._image_bytes_left = snapshot, pages, _IMAGE_BYTES
        self._labels = labels  # the file of each MyST label, which any file may use

    def link(self, page: str, target: str) -> Attributes:
        """A link's attributes. If the report lacks the target, it gets a title and no address."""
        if target.lower().startswith(_EXTERNAL):
            return {"href": target, "rel": "noreferrer"}
        path, anchor = _split(target)
        if file := self._page(page, path):
            return {"href": address(file if path else self._labels.get(anchor, file), anchor)}
        if path in self._labels:
            return {"href": address(self._labels[path], path)}
        return {"title": unquote(target)}

    def _page(self, page: str, path: str) -> str | None:
        if not path:
            return page
        for file in _candidate_files(page, path.removesuffix(".html")):
            for ending in _PAGE_ENDINGS:
                if (found := posixpath.normpath(file + ending)) in self._pages:
                    return found
        return None

    def image(self, page: str, given: Attributes) -> str:
        source, text = given.get("src", ""), given.get("alt", "")
        size: Attributes = {name: given[name] for name in ("width", "height") if name in given}
        for file in _candidate_files(page, _split(source)[0]):
            type = _IMAGE_TYPES.get(file.rpartition(".")[2].lower())
            if type and file in self._snapshot.files:
                with suppress(SurfexError):  # one that is too large to read is shown by name
                    if len(data := self._snapshot.read(file)) <= self._image_bytes_left:
                        self._image_bytes_left -= len(data)
                        encoded = f"data:{type};base64,{b64encode(data).decode()}"
                        return opening("img", {"src": encoded, "alt": text, **size})
        return as_text(f"![{text}]({source[:200]})")


def _split(target: str) -> tuple[str, str]:
    """The path and the anchor, without a query such as `?raw=true`."""
    path, _, anchor = target.partition("#")
    return unquote(path.partition("?")[0]), unquote(anchor)


def _candidate_files(page: str, path: str) -> list[str]:
    """The files that a path may mean: as a forge reads it first, then as a built site does."""
    folders = page.split("/")[:-1]
    if path.startswith("/"):
        starts = ["/".join(folders[:depth]) for depth in range(len(folders) + 1)]
    else:
        starts = ["/".join(folders), page.rpartition(".")[0]]
    return [posixpath.normpath(posixpath.join(start, path.lstrip("/"))) for start in starts]
