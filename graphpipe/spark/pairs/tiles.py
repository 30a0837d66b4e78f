"""The `pairs` table: tiles for the fresh graphs, and the previous result's rows for the rest."""

import shutil
from itertools import combinations_with_replacement, product
from pathlib import Path

from graphpipe.graphs.pack import are_among
from graphpipe.pairwise.matrix import compare_blocks
from graphpipe.pairwise.roster import Role
from graphpipe.spark.pairs.stripes import OWN, REFERENCE, Layout, Stripe, run_tiles
from graphpipe.spark.pairs.survey import SECONDS_TO_STORE_A_PAIR, Work
from graphpipe.spark.tasks import collect, spread_files, task_threads
from graphpipe.storage import scratch
from graphpipe.storage.collection import GRAPHS
from graphpipe.storage.matrices import PAIRS, pairs_table, write_pairs
from graphpipe.storage.publish import Staging, is_whole, read_part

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
    assert work.previous
    files = work.previous.parts(PAIRS)
    all_kept = work.own.roster.having(Role.KEPT) == work.previous.manifest.rows_of(GRAPHS)
    id_columns = ["graph_id"] if work.reference else ["graph_id", "other_id"]
    names = {file: f"kept-{index}" for index, file in enumerate(files)}

    def carry(file: Path) -> None:
        if all_kept:
            with staging.writing(staging.part(f"{PAIRS}/{names[file]}")) as unfinished:
                shutil.copyfile(file, unfinished)
            return
        kept, pairs = scratch.read_roster(staging, OWN)[0].ids_of(Role.KEPT), read_part(file)
        for column in id_columns:
            pairs = pairs.filter(are_among(pairs[column], kept))
        if len(pairs):
            write_pairs(staging, names[file], pairs)

    left = [file for file in files if not is_whole(staging.part(f"{PAIRS}/{names[file]}"))]
    collect(f"Carrying over {work.name}", spread_files(work.own.batches.context, left), carry)


def _name(left: Stripe, right: Stripe) -> str:
    return f"{left.name}-{right.name}"


def _seconds(tile: Tile) -> float:
    left, right = tile
    seconds = left.effort * right.effort + left.graphs * right.graphs * SECONDS_TO_STORE_A_PAIR
    return seconds / 2 if left is right else seconds
