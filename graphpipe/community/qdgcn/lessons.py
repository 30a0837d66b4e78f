"""What the network is trained on, so that it also answers about communities it has not seen.

A network that always finds the answer in its memory learns nothing else, and one that is shown
five communities learns their sizes and quirks. So each example gets a twin that is new to the
network: itself with its community hidden, or a query about a cluster found without labels.
"""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2

from graphpipe.arrays import Floats, Ints
from graphpipe.community.config import CommunityConfig
from graphpipe.community.known import Known
from graphpipe.community.qdgcn.batches import Batcher
from graphpipe.community.queries import Example
from graphpipe.community.splits import Split, draw_examples

CLUSTER_COUNTS = range(2, 7)
CLUSTER_OVERSIZE = 8
"""Clusters are made finer until they average at most this many times the largest community."""
EVEN_AT = 8
"""With this many known communities, half the twins are clusters; with more, fewer."""


class Lesson(NamedTuple):
    example: Example
    hidden: int | None = None
    """The known community that is taken out of the memory for it."""


def plan_lessons(
    batcher: Batcher, split: Split, config: CommunityConfig
) -> tuple[list[Lesson], list[Lesson]]:
    """The lessons for training, and those for validation."""
    random = np.random.default_rng([config.seed, split.number])
    known = Known.of(split.train, batcher.graph.node_count)
    clusters = _clusters(batcher, known, random) if config.training.clusters else []
    cluster_share = 1 / (1 + (len(known.sizes) / EVEN_AT) ** 2) if clusters else 0

    def with_twins(examples: Sequence[Example]) -> list[Lesson]:
        lessons = list(map(Lesson, examples))
        for example in examples:
            if random.random() < cluster_share:
                (made_up,) = draw_examples(batcher.graph, clusters, 1, config.queries, random)
                lessons.append(Lesson(made_up))
            elif config.model.memory:
                lessons.append(Lesson(example, known.position(example.members)))
        return lessons

    return with_twins(split.train), with_twins(split.validation)


def _clusters(batcher: Batcher, known: Known, random: np.random.Generator) -> list[Ints]:
    """The parts of several k-means partitions. A graph searched among candidates gets none."""
    comparer = batcher.whole_comparer
    if comparer is None:
        return []
    nodes = batcher.graph.node_count
    finer = max(nodes / (CLUSTER_OVERSIZE * known.sizes.max() * np.median(CLUSTER_COUNTS)), 1)
    return [
        cluster
        for points in comparer.layouts(random)
        for count in [*CLUSTER_COUNTS] * 2
        for cluster in _k_means(points, min(round(count * finer), nodes), random)
    ]


def _k_means(points: Floats, count: int, random: np.random.Generator) -> list[Ints]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        _, labels = kmeans2(points, points[random.choice(len(points), count, replace=False)])
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
