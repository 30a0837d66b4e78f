"""PageRank and eigenvector centrality on GraphFrames."""

import math
from functools import reduce

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from graphpipe.arrays import Floats
from graphpipe.features.eigenvector import unconverged
from graphpipe.features.lanczos import RESIDUAL, top_ritz_pair
from graphpipe.features.pagerank import DAMPING
from graphpipe.progress import progress
from graphpipe.spark.large.frame import SUMS, Frame, by_graph, exact_sum, neighbor_sum, settled

PAGERANK_TOLERANCE = 1e-7
CHECKED_TOLERANCE = 1e-6
STEPS_TO_A_CHECK = 4
MAX_STEPS = 1000


def pagerank(frame: Frame) -> DataFrame:
    """Chebyshev steps need edges that go both ways, and bound the error only without weights.

    With weights or directions, plain steps go on until the residual bounds it.
    """
    directed = "outgoing" in frame.edges.columns
    weight = "outgoing" if directed else "weight"
    plain = weight not in frame.edges.columns
    edges = _scaled_edges(frame, weight, F.col(SUMS[weight]))
    rank, before = F.col("rank"), F.col("before")
    sent = rank / F.greatest("degree", F.lit(1)) if plain else rank
    start = F.when(F.col("degree") > 0, 1.0).otherwise(1 - DAMPING)
    kept = ("id", "graph", "degree")
    state = frame.vertices.select(*kept, start.alias("rank"), start.alias("before"))

    def advance(state: DataFrame, stride: float) -> DataFrame:
        following = stride * (1 - DAMPING + DAMPING * F.col("inbox")) + (1 - stride) * before
        summed = neighbor_sum(edges, state, sent)
        return summed.select(*kept, following.alias("rank"), rank.alias("before"))

    strides = [] if directed else _chebyshev_strides()
    with progress("PageRank", 1.0) as report:
        for step, stride in enumerate(strides, 1):
            state = advance(state, stride)
            report(step / len(strides))
        while not plain:
            state = reduce(advance, [1.0] * STEPS_TO_A_CHECK, state)
            totals, moved = _graph_sums(frame, state, rank, F.abs(rank - before))
            error = (moved / np.maximum(totals, 1 - DAMPING)).max(initial=0) / (1 - DAMPING)
            if error <= CHECKED_TOLERANCE:
                break
            report(max(0.0, math.log(error, CHECKED_TOLERANCE)))
    [totals] = _graph_sums(frame, state, rank)
    return state.select("id", (rank / by_graph(totals)).alias("pagerank"))


def _scaled_edges(frame: Frame, weight: str, scale: Column) -> DataFrame:
    """The edges with a `factor`: the weight over a value of src, or 1 without such weights."""
    if weight not in frame.edges.columns:
        return frame.edges.withColumn("factor", F.lit(1.0))
    scales = frame.vertices.select(F.col("id").alias("src"), scale.alias("scale"))
    edges = frame.edges.where(F.col(weight) > 0).join(scales.hint("shuffle_hash"), "src", "inner")
    return settled(edges.select("src", "dst", (F.col(weight) / F.col("scale")).alias("factor")))


def _largest_weights(frame: Frame) -> Floats:
    largest = np.zeros(len(frame.graph_ids))
    if "weight" in frame.edges.columns:
        rows = frame.edges.join(frame.vertices.withColumnRenamed("id", "src"), "src", "inner")
        for graph, weight in rows.groupBy("graph").max("weight").collect():
            largest[graph] = weight
    return largest


def _chebyshev_strides() -> list[float]:
    """The strides w of the steps x' = w (0.15 + 0.85 A D^-1 x) + (1 - w) (the x before).

    Unlike conjugate gradients, these need no sums over a graph, so a step is one Spark job.
    Start from 1, or 0.15 at an isolated node. After k steps no scaled value is further than
    2 sqrt(2) rate^k from the truth.
    """
    rate = (1 - math.sqrt(1 - DAMPING**2)) / DAMPING
    steps = math.ceil(math.log(PAGERANK_TOLERANCE / (2 * math.sqrt(2)), rate))
    strides = [1.0, 1 / (1 - DAMPING**2 / 2)]
    while len(strides) < steps:
        strides.append(1 / (1 - DAMPING**2 * strides[-1] / 4))
    return strides


def eigenvector(frame: Frame) -> DataFrame:
    """Lanczos on all graphs in step. Vectors have length sqrt(n), so entries stay near 1."""
    count = len(frame.graph_ids)
    edges = _scaled_edges(frame, "weight", by_graph(_largest_weights(frame)))
    diagonal, beside, weights = np.zeros((3, count, MAX_STEPS))
    state = frame.vertices.select(
        "id", "graph", F.lit(1.0).alias("rest"), F.lit(0.0).alias("basis")
    )
    [sizes] = _graph_sums(frame, state, F.col("rest"))
    active, residuals = sizes > 0, np.ones(count)
    rest = F.col("rest")
    basis: list[DataFrame] = []
    with progress("Eigenvector centrality", 1.0) as report:
        for step in range(MAX_STEPS):
            # `rest` is the next basis vector before scaling, so one pass gives both entries of T.
            summed = neighbor_sum(edges, state, rest)
            squares, overlaps = _graph_sums(frame, summed, rest * rest, rest * F.col("inbox"))
            lengths = np.sqrt(squares / np.maximum(sizes, 1))
            for graph in np.flatnonzero(active) if step else ():
                beside[graph, step - 1] = lengths[graph]
                ritz = top_ritz_pair(diagonal[graph, :step], beside[graph, :step])
                weights[graph, :step], residuals[graph] = ritz.weights, ritz.residual
            active &= residuals > RESIDUAL
            if not active.any():
                return _combine(frame, basis, weights)
            report(max(0.0, math.log(residuals[active].max(), RESIDUAL)))
            np.divide(overlaps, squares, out=diagonal[:, step], where=active)
            scale = by_graph(np.divide(1.0, lengths, out=np.zeros(count), where=active))
            following = (F.col("inbox") - by_graph(diagonal[:, step]) * rest) * scale
            following -= by_graph(lengths * active) * F.col("basis")
            state = summed.select(
                "id", "graph", following.alias("rest"), (rest * scale).alias("basis")
            )
            basis.append(state)
    raise unconverged(frame.graph_ids[int(active.argmax())].as_py(), MAX_STEPS)


def _combine(frame: Frame, basis: list[DataFrame], weights: Floats) -> DataFrame:
    terms = [
        vectors.select("id", "graph", (F.col("basis") * by_graph(weights[:, step])).alias("term"))
        for step, vectors in enumerate(basis)
    ]
    value = F.greatest(exact_sum(F.col("term")), F.lit(0.0)).alias("value")
    vector = settled(reduce(DataFrame.union, terms).groupBy("id", "graph").agg(value))
    [squares] = _graph_sums(frame, vector, F.col("value") ** 2)
    return vector.select("id", (F.col("value") / by_graph(np.sqrt(squares))).alias("eigenvector"))


def _graph_sums(frame: Frame, state: DataFrame, *values: Column) -> Floats:
    """For each value, its sum over each graph."""
    sums = np.zeros((len(values), len(frame.graph_ids)))
    for graph, *totals in state.groupBy("graph").agg(*(exact_sum(v, 4) for v in values)).collect():
        sums[:, graph] = totals
    return sums
