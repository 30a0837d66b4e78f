"""Graphlet degree vectors: how often a node is in each position of each small induced shape."""

from graphpipe.features.orbits.feature import ORBIT_COUNTS, Orbits

__all__ = ["ORBIT_COUNTS", "Orbits"]
