"""Distances between graphs, by the name that `method` takes."""

from typing import Any

from graphpipe.distances.heom import Heom
from graphpipe.pairwise.method import PairMethod

DISTANCES: dict[str, type[PairMethod[Any]]] = {distance.name: distance for distance in [Heom]}
