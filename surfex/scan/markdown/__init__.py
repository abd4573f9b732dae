"""A markdown file to its sections, marked blocks and test hints."""

from surfex.scan.markdown.units import read_units

__all__ = ["read_units"]
