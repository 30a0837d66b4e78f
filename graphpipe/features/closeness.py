"""Closeness centrality, in Wasserman and Faust's (1994) form for disconnected graphs."""

import numpy as np

from graphpipe.arrays import Floats, Ints
from graphpipe.compiled import compiled
from graphpipe.features.shares import Share
from graphpipe.features.sources import SearchFeature
from graphpipe.graphs.batch import GraphBatch, Topology
from graphpipe.graphs.pieces import Pieces, components
from graphpipe.graphs.search import LANES, advance_waves, count_bits, new_waves, start_waves


class Closeness(SearchFeature):
    """r / (n - 1) times r / (the total hops to the r nodes within reach); 0 if r is 0.

    With samples, the total comes from the mean hops to the component's sources (Eppstein and
    Wang, 2004). A tally's columns are the hops to the sources, and r.
    """

    def searched_rows(self, graph: Topology) -> float:
        pieces, depths = components(graph)
        sources = self.source_counts(pieces.sizes)
        passes = np.minimum(sources, np.ceil(sources / LANES) * (2 + depths / 3))
        return float(passes @ (pieces.sizes + pieces.slot_counts))

    def tally(self, graphs: Topology, share: Share) -> Ints:
        pieces, _ = components(graphs)
        sources = np.flatnonzero(self.source_weights(pieces, np.ones_like(pieces.nodes)) > 0)
        tally = np.zeros((graphs.node_offsets[-1], 2), np.int64)
        _add_hops(pieces, sources, pieces.sizes.max(initial=0), share, tally)
        return tally

    def finish(self, batch: GraphBatch, tally: Ints) -> Floats:
        hops, reach = tally.T
        if self.samples is not None:
            estimate = hops * ((reach + 1) / self.source_counts(reach + 1))
            hops = np.maximum(estimate, 2 * reach - batch.degrees)  # no true total is lower
        others = np.repeat(batch.sizes - 1.0, batch.sizes)
        closeness: Floats = reach * reach / np.maximum(hops * others, 1)
        return closeness


@compiled
def _add_hops(pieces: Pieces, sources: Ints, largest: int, share: Share, tally: Ints) -> None:
    """Sources go LANES at a time. Being near in breadth-first order, they often arrive together."""
    waves, totals = new_waves(largest), np.zeros(largest, np.int64)
    lanes = np.empty(LANES, np.int64)
    taken = turn = 0
    for piece in range(len(pieces.offsets) - 1):
        first, last = pieces.offsets[piece], pieces.offsets[piece + 1]
        slot_offsets = pieces.slot_offsets[first:]
        while taken < len(sources) and sources[taken] < last:
            count = 0
            while count < LANES and taken < len(sources) and sources[taken] < last:
                lanes[count] = sources[taken] - first
                count, taken = count + 1, taken + 1
            turn += 1
            if turn % share.parts != share.part:
                continue
            length, hops = start_waves(waves, last - first, lanes[:count]), 0
            while length:
                length = advance_waves(waves, slot_offsets, pieces.neighbors, length)
                hops += 1
                for place in range(length):
                    totals[waves.front[place]] += hops * count_bits(waves.arrivals[place])
        reach = last - first - 1 if share.part == 0 else 0
        for place in range(last - first):
            node = pieces.nodes[first + place]
            tally[node, 0], tally[node, 1], totals[place] = totals[place], reach, 0
