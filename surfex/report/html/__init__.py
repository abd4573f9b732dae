"""The report as one web page. Its script builds each view from the data, when it is opened."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

import msgspec

from surfex import __version__
from surfex.model.ports import Snapshot
from surfex.model.trace import Trace
from surfex.report.html.data import page_data

_SCRIPTS = ("base.js", "triangle.js", "details.js", "views.js", "main.js")


def report_html(trace: Trace, snapshot: Snapshot) -> str:
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    # With no "<" in it, no text can end the element that holds the data.
    data = msgspec.json.encode(page_data(trace, snapshot)).decode().replace("<", "\\u003c")
    return Template(_asset("page.html")).substitute(
        name=escape(trace.name),
        version=__version__,
        policy=policy,
        style=style,
        script=script,
        data=data,
    )


def _asset(name: str) -> str:
    return (files(__name__) / name).read_text("utf-8")


def _allowed(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
