"""The report as one web page. Its script builds each view from the data, when it is opened."""

import zlib
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

import msgspec

from surfex import __version__
from surfex.model.config import RequirementsTable
from surfex.model.items import Unit
from surfex.model.ports import Snapshot
from surfex.model.trace import Trace
from surfex.report.html.data import PageData
from surfex.report.html.header import header_fields
from surfex.report.html.spec import spec_pages

_SCRIPTS = ("base", "route", "lines", "triangle", "details", "spec", "matrix", "problems", "main")
_STYLES = ("page", "spec", "print")
_PLAIN_BYTES = 2**20  # larger data is compressed, which a browser then opens faster


def report_html(trace: Trace, snapshot: Snapshot, config: RequirementsTable) -> str:
    units = [row.item for row in trace.rows if isinstance(row.item, Unit)]
    data = {**PageData(trace).as_dict(), "pages": spec_pages(snapshot, units, config)}
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_policy_hash(style)}; script-src {_policy_hash(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return Template(_asset("page.html")).substitute(
        header_fields(trace),
        version=__version__,
        policy=policy,
        style=style,
        script=script,
        data=_embedded(msgspec.json.encode(data)),
    )


def _embedded(json: bytes) -> str:
    """JSON with no "<", so that no text can end the element that holds it."""
    if len(json) > _PLAIN_BYTES:
        return f'"{b64encode(zlib.compress(json)).decode()}"'
    return json.decode().replace("<", "\\u003c")


def _asset(name: str) -> str:
    return (files(__name__) / name).read_text("utf-8")


def _policy_hash(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
