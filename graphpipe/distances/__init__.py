"""Distances between graphs, by the name that `method` takes."""

from typing import Any

from graphpipe.distances.base import Distance
from graphpipe.distances.edit import Edit
from graphpipe.distances.heom import Heom
from graphpipe.distances.heom_metric import HeomMetric

DISTANCES: dict[str, type[Distance[Any]]] = {
    distance.name: distance for distance in (Heom, HeomMetric, Edit)
}
