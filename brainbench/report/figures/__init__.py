"""The report's figures, each as SVG and PDF. Only a process that draws them imports matplotlib."""

from typing import NamedTuple


class Picture(NamedTuple):
    name: str
    caption: str
    inches: float  # wide
    svg: bytes
    pdf: bytes
