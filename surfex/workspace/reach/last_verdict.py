"""The last verdict on a whole project, stored in pieces so that a few items load quickly."""

import re
import zlib
from collections.abc import Mapping

from msgspec import Struct, msgpack

from surfex.engine.ledger import Ledger, Link, TipSet
from surfex.model.items import Kind, Named
from surfex.model.ports import Cache
from surfex.model.requirements import Standing
from surfex.model.scan import Scan
from surfex.model.status import Finding

FEWEST_ITEMS = 1_500  # a smaller project is judged whole just as quickly

_NAME = "verdict"
_PIECES_ALWAYS_READ = 24
_FILE_OR_OWNER = re.compile(r"[^#:]*(?=[#:])|.*(?=\.)|")


class OutOfReach(Exception):
    """Only judging the whole project will do."""


class ItemTies(Struct, array_like=True, gc=False):
    """What is kept under one id, or under another name that ties items together."""

    others: list[str] = []  # these are reached whenever this one is
    links: list[Link] = []  # the relations that are judged with it, in the states that they had
    facts: list[TipSet] = []
    standing: Standing | None = None
    items: bytes = b""  # under an `items_name`: one file's items, packed


class UnitIndex(Struct):
    """What a new or edited unit may take from another."""

    by_tag: dict[str, str]
    by_backlog_version: dict[str, str]


class LastVerdict(Struct):
    token: bytes  # in each of its pieces, since another process may be replacing them
    piece_count: int
    config: str
    signers: frozenset[str]
    log_tip: str
    ledger: Ledger  # with no relations, and only the facts that every judgement reads
    stamps: dict[tuple[Kind, str], str]  # by the keys of `TreeScanner.items_by_file`
    totals: dict[tuple[str, str], int]
    notes: list[Finding]  # those that stand until their item is reached
    unsettled: list[str]  # the items that are judged every time
    citations: dict[str, Named]  # what was found for each cited name that is no code id
    expected: dict[str, str | None]  # the version of each part that a test expects
    files: dict[str, str]  # `PartVersions.of_file`, for each file with a definition in a footprint
    suspects: list[str]  # the parts that were stale, and those that are no definitions


class _Piece(Struct, array_like=True):
    token: bytes
    content: bytes


class StoredVerdict:
    def __init__(self, verdict: LastVerdict, cache: Cache) -> None:
        self.verdict, self._cache = verdict, cache
        self._pieces: dict[int, dict[str, ItemTies]] = {}

    @classmethod
    def load(cls, cache: Cache) -> "StoredVerdict | None":
        verdict = cache.load(_NAME, LastVerdict)
        return cls(verdict, cache) if verdict else None

    def ties(self, name: str) -> ItemTies:
        number = _piece_number(name, self.verdict.piece_count)
        if number not in self._pieces:
            if len(self._pieces) > max(_PIECES_ALWAYS_READ, self.verdict.piece_count // 3):
                raise OutOfReach  # the whole view would load as quickly
            self._pieces[number] = msgpack.decode(self._read(number), type=dict[str, ItemTies])
        return self._pieces[number].get(name) or ItemTies()

    def unit_index(self) -> UnitIndex:
        return msgpack.decode(self._read("units"), type=UnitIndex)

    def excuses(self) -> list[Link]:
        return msgpack.decode(self._read("excuses"), type=list[Link])

    def store(self, ties: Mapping[str, ItemTies], units: UnitIndex, excuses: list[Link]) -> None:
        pieces: list[dict[str, ItemTies]] = [{} for _ in range(self.verdict.piece_count)]
        for name, tied in ties.items():
            pieces[_piece_number(name, len(pieces))][name] = tied
        for piece, content in (*enumerate(pieces), ("units", units), ("excuses", excuses)):
            packed = _Piece(self.verdict.token, msgpack.encode(content))
            self._cache.store(f"{_NAME}-{piece}", packed)
        self._cache.store(_NAME, self.verdict)

    def _read(self, piece: int | str) -> bytes:
        stored = self._cache.load(f"{_NAME}-{piece}", _Piece)
        if stored is None or stored.token != self.verdict.token:
            raise LostPiece
        return stored.content


class LostPiece(OutOfReach):
    """A piece is damaged, or belongs to another verdict."""


def _piece_number(name: str, count: int) -> int:
    """The units or tests of one file, and the code of one module or class, share a piece."""
    shared = _FILE_OR_OWNER.match(name)
    return zlib.crc32(((shared and shared[0]) or name).encode(errors="surrogatepass")) % count


def items_name(kind: Kind, file: str) -> str:
    return f"{file}#{kind} items"


def item_count(scan: Scan) -> int:
    return sum(map(len, scan.by_kind.values()))


def most_reached(scan: Scan) -> int:
    """With more items than this in reach, a new whole verdict soon pays for itself."""
    return max(500, item_count(scan) // 25)
