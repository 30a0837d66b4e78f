"""The `pairs` table: tiles for the fresh graphs, and the previous result's rows for the rest."""

import shutil
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pyarrow as pa

from graphpipe.arrays import cut_by_weight
from graphpipe.graphs.pack import are_among
from graphpipe.pairwise.matrix import compare_blocks
from graphpipe.pairwise.roster import Role
from graphpipe.spark.pairs.stripes import OWN, REFERENCE, Layout, Stripe, run_tiles
from graphpipe.spark.pairs.survey import SECONDS_TO_STORE_A_PAIR, Work
from graphpipe.spark.tasks import TASK_BYTES, collect, spread, task_threads
from graphpipe.storage import scratch
from graphpipe.storage.collection import GRAPHS
from graphpipe.storage.matrices import PAIRS, pairs_table, write_pairs
from graphpipe.storage.publish import Staging, is_whole, read_part

SMALL_FILE_BYTES = 2**18

Tile = tuple[Stripe, Stripe]


def write_matrix(work: Work, layout: Layout, staging: Staging) -> None:
    method, mirror = work.method, work.reference is None

    def write(tile: Tile) -> None:
        sides = [
            scratch.read_lineup(staging, s.name, method.prepared_type) for s in dict.fromkeys(tile)
        ]
        left, right = sides[0], sides[-1]
        values = compare_blocks(method, left.blocks, right.blocks, task_threads())
        rows = scratch.read_ids(staging, OWN).take(left.numbers)
        columns = scratch.read_ids(staging, OWN if mirror else REFERENCE).take(right.numbers)
        if mirror and left is not right:
            write_pairs(staging, _name(*reversed(tile)), pairs_table(values.T, columns, rows))
        write_pairs(staging, _name(*tile), pairs_table(values, rows, columns))

    def is_done(tile: Tile) -> bool:
        orders = [tile, tile[::-1]] if mirror else [tile]
        return all(is_whole(staging.part(f"{PAIRS}/{_name(*order)}")) for order in orders)

    fresh = layout.having(Role.FRESH)
    tiles = list(product(fresh, layout.having(Role.KEPT, Role.REFERENCE)))
    tiles += combinations_with_replacement(fresh, 2) if mirror else ()
    run_tiles(work, tiles, _seconds, is_done, write)
    if work.own.roster.having(Role.KEPT):
        _carry_over(work, staging)


def _carry_over(work: Work, staging: Staging) -> None:
    """Small files are joined, so that nights of a few new graphs do not multiply them."""
    assert work.previous
    all_kept = work.own.roster.having(Role.KEPT) == work.previous.manifest.rows_of(GRAPHS)
    id_columns = ["graph_id"] if work.reference else ["graph_id", "other_id"]
    files = sorted(work.previous.parts(PAIRS), key=lambda file: (file.stat().st_size, file))
    sizes = np.array([file.stat().st_size for file in files])
    groups = {f"kept-{cut.start}": files[cut] for cut in cut_by_weight(sizes, SMALL_FILE_BYTES)}

    def carry(item: tuple[str, list[Path]]) -> None:
        name, own = item
        if all_kept and len(own) == 1:
            with staging.writing(staging.part(f"{PAIRS}/{name}")) as unfinished:
                shutil.copyfile(own[0], unfinished)
            return
        kept = scratch.read_roster(staging, OWN)[0].ids_of(Role.KEPT)
        pairs = pa.concat_tables(map(read_part, own))
        for column in id_columns:
            pairs = pairs.filter(are_among(pairs[column], kept))
        if len(pairs):
            write_pairs(staging, name, pairs)

    left = [item for item in groups.items() if not is_whole(staging.part(f"{PAIRS}/{item[0]}"))]
    costs = [sum(file.stat().st_size for file in own) for _, own in left]
    tasks = spread(work.own.batches.context, left, costs, TASK_BYTES)
    collect(f"Carrying over {work.name}", tasks, carry)


def _name(left: Stripe, right: Stripe) -> str:
    return f"{left.name}-{right.name}"


def _seconds(tile: Tile) -> float:
    left, right = tile
    seconds = left.effort * right.effort + left.graphs * right.graphs * SECONDS_TO_STORE_A_PAIR
    return seconds / 2 if left is right else seconds
