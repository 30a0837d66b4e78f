"""The connected graphs of 2 to 5 nodes, with the orbits of Przulj (2007)."""

from typing import NamedTuple


class Graphlet(NamedTuple):
    name: str
    edges: str
    """Pairs of digits, each digit a node."""
    orbits: tuple[int, ...]
    """The orbit of each node."""

    @property
    def size(self) -> int:
        return len(self.orbits)


GRAPHLETS = (
    Graphlet("edge", "01", (0, 0)),
    Graphlet("3-path", "01 12", (1, 2, 1)),
    Graphlet("triangle", "01 02 12", (3, 3, 3)),
    Graphlet("4-path", "01 12 23", (4, 5, 5, 4)),
    Graphlet("4-star", "01 02 03", (7, 6, 6, 6)),
    Graphlet("4-cycle", "01 12 23 03", (8, 8, 8, 8)),
    Graphlet("paw", "01 02 12 03", (11, 10, 10, 9)),
    Graphlet("diamond", "01 02 03 12 13", (13, 13, 12, 12)),
    Graphlet("4-clique", "01 02 03 12 13 23", (14, 14, 14, 14)),
    Graphlet("5-path", "01 12 23 34", (15, 16, 17, 16, 15)),
    Graphlet("fork", "01 12 23 24", (18, 20, 21, 19, 19)),
    Graphlet("5-star", "01 02 03 04", (23, 22, 22, 22, 22)),
    Graphlet("bull", "01 02 12 13 24", (25, 26, 26, 24, 24)),
    Graphlet("tadpole", "01 02 12 23 34", (29, 29, 30, 28, 27)),
    Graphlet("cricket", "01 02 12 23 24", (32, 32, 33, 31, 31)),
    Graphlet("5-cycle", "01 12 23 34 04", (34, 34, 34, 34, 34)),
    Graphlet("banner", "01 12 23 03 04", (38, 37, 36, 37, 35)),
    Graphlet("dart", "01 02 03 12 13 04", (42, 41, 40, 40, 39)),
    Graphlet("butterfly", "01 02 12 03 04 34", (44, 43, 43, 43, 43)),
    Graphlet("kite", "01 02 03 12 13 34", (48, 48, 46, 47, 45)),
    Graphlet("K2,3", "02 03 04 12 13 14", (50, 50, 49, 49, 49)),
    Graphlet("house", "01 12 23 03 04 14", (53, 53, 51, 51, 52)),
    Graphlet("book", "01 02 03 04 12 13 14", (55, 55, 54, 54, 54)),
    Graphlet("4-clique with a tail", "01 02 03 12 13 23 04", (58, 57, 57, 57, 56)),
    Graphlet("gem", "01 02 03 04 12 23 34", (61, 59, 60, 60, 59)),
    Graphlet("wheel less a spoke", "02 03 04 12 13 14 23", (63, 63, 64, 64, 62)),
    Graphlet("4-clique with an ear", "01 02 03 12 13 23 04 14", (67, 67, 66, 66, 65)),
    Graphlet("wheel", "01 02 03 04 12 23 34 14", (69, 68, 68, 68, 68)),
    Graphlet("5-clique less an edge", "01 02 03 04 12 13 14 23 24", (71, 71, 71, 70, 70)),
    Graphlet("5-clique", "01 02 03 04 12 13 14 23 24 34", (72, 72, 72, 72, 72)),
)
"""In Przulj's order, G0 to G29: by nodes, then by edges."""


def graphlets_up_to(size: int) -> list[Graphlet]:
    return [graphlet for graphlet in GRAPHLETS if graphlet.size <= size]
