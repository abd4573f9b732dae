"""Numbers as people write them, and whether one with a unit equals one in the code."""

import re
from math import isclose
from typing import NamedTuple

from surfex.review.stems import Stems, stems

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: number for number, word in enumerate(_SMALL.split())}
_SPELLED |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_SPELLED |= {"once": 1, "twice": 2, "dozen": 12, "half": 0.5}  # type: ignore[dict-item]
_TIMES = {"hundred": 100, "thousand": 1000, "million": 10**6}


class MeasureUnit(NamedTuple):
    measure: str
    sizes: tuple[float, ...]  # in the measure's base unit; a kB has two


def _units(measure: str, **sizes: float | tuple[float, ...]) -> dict[str, MeasureUnit]:
    """Each keyword lists the spellings of one unit, joined by underscores."""
    units: dict[str, MeasureUnit] = {}
    for spellings, size in sizes.items():
        unit = MeasureUnit(measure, size if isinstance(size, tuple) else (size,))
        units |= dict.fromkeys(spellings.split("_"), unit)
    return units


_UNITS = {
    **_units("time", ms_msec_millisecond=0.001, s_sec_second=1, min_minute=60, h_hr_hour=3600),
    **_units("time", d_day=86400, week=604800, month=2592000, year=31536000),
    **_units("size", byte=1, kib=2**10, mib=2**20, gib=2**30, kb_kilobyte=(10**3, 2**10)),
    **_units("size", mb_megabyte=(10**6, 2**20), gb_gigabyte=(10**9, 2**30)),
    **_units("mass", g_gram=1, kg_kilogram=1000),
    **_units("length", mm=0.001, cm_centimetre=0.01, metre_meter=1, km_kilometre_kilometer=1000),
    **_units("money", cent_pence=0.01, dollar_euro_pound=1),
    **_units("frequency", hz=1, khz=10**3, mhz=10**6),
    **_units("speed", bps=1, kbps=10**3, mbps=10**6),
    **_units("volume", ml=0.001, litre_liter=1),
    **_units("share", percent_pct=0.01),
}
_UNITS |= dict.fromkeys("$€£", _UNITS["dollar"]) | {"%": _UNITS["percent"]}
_UNITS["m"] = MeasureUnit("", (1, 60))  # metres or minutes


def _units_by_stem() -> dict[str, MeasureUnit]:
    """The units that a name in the code can give. There, `min` is a minimum and `s` is anything."""
    by_stem: dict[str, MeasureUnit] = {}
    for spelling, unit in _UNITS.items():
        if len(spelling) > 1 and spelling != "min":
            by_stem |= dict.fromkeys(stems(spelling), unit)
    return by_stem


_BY_STEM = _units_by_stem()
_SUGGESTS = {
    "time": stems("timeout ttl delay interval age duration window period backoff idle retention"),
    "size": stems("size chunk buffer"),
    "share": stems("rate ratio fraction share"),
}

_WORD = "|".join(sorted(_SPELLED, key=len, reverse=True))
_UNIT = "|".join(sorted(map(re.escape, _UNITS), key=len, reverse=True))
QUANTITY = re.compile(
    rf"(?:(?<![\w.#/-])|(?<=\d-))(?P<sign>[$€£])?"
    rf"(?:(?P<digits>(?:(?<!-)[-\u2212])?\d{{1,15}}(?:[,_]\d{{3}}(?!\d)){{0,5}}(?:\.\d{{1,15}})?)"
    rf"|(?P<spelled>(?:{_WORD})\b(?:-(?:{_WORD})\b)?(?: an?\b)?"
    rf"|an?(?= (?:second|minute|hour|day|week|{'|'.join(_TIMES)})\b)))"
    rf"(?: (?P<times>{'|'.join(_TIMES)}))?(?:[ -]?(?P<unit>{_UNIT})s?)?(?![\w%]|[./]\d)",
    re.IGNORECASE,
)


class Quantity(NamedTuple):
    number: float
    unit: MeasureUnit | None = None

    @classmethod
    def of(cls, found: re.Match[str]) -> "Quantity":
        if digits := found["digits"]:
            number = float(digits.replace(",", "").replace("\u2212", "-"))
        else:
            spelled = re.split("[- ]", found["spelled"].lower())
            number = sum(_SPELLED.get(word, 0) for word in spelled) + (spelled[0] in ("a", "an"))
        unit = _UNITS.get((found["sign"] or found["unit"] or "").lower())
        return cls(number * _TIMES.get((found["times"] or "").lower(), 1), unit)

    def equals(self, value: float, name_stems: Stems = frozenset()) -> bool:
        """Whether a number in the code is this quantity: "5 minutes" is 300, or 300000.

        If `name_stems` gives the code's unit, as `TIMEOUT_MS` does, only that unit is tried.
        Otherwise any usual unit will do.
        """
        if not self.unit:
            return isclose(self.number, value)
        measure = self.unit.measure
        named = [unit for unit in _units_in(name_stems) if unit.measure == measure]
        scales = [size for unit in named for size in unit.sizes] or [1, *self.unit.sizes]
        if not named and measure != "size":
            scales += [0.001, 60, 3600, 86400] if measure == "time" else [0.001, 0.01]
        sizes = self.unit.sizes
        return any(isclose(self.number * size, value * scale) for size in sizes for scale in scales)

    def is_within(self, factor: float, value: float) -> bool:
        """Whether the two differ by at most a factor, in this unit or in the base unit."""
        numbers = (self.number * size for size in (1, *(self.unit.sizes if self.unit else ())))
        return any(value / factor <= number <= value * factor for number in numbers)

    def fit(self, name_stems: Stems) -> int:
        """1 if a name suggests the same measure, such as time; -2 if another; 0 if none."""
        if not (self.unit and self.unit.measure):
            return 0
        measures = {unit.measure for unit in _units_in(name_stems)}
        measures = measures or {each for each, hints in _SUGGESTS.items() if hints & name_stems}
        return 1 if self.unit.measure in measures else -2 if measures else 0


def _units_in(name_stems: Stems) -> list[MeasureUnit]:
    return [_BY_STEM[word] for word in sorted(name_stems) if word in _BY_STEM]
