"""Generate molecule-like graphs: python examples/molecules.py FOLDER [COUNT]

Each is a random tree with a few rings closed. Those with target 1 have more rings and oxygen.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ELEMENTS = ["C", "N", "O", "S"]
ELEMENT_SHARES = [[0.75, 0.15, 0.07, 0.03], [0.62, 0.12, 0.23, 0.03]]


def generate(count: int, seed: int = 0) -> dict[str, pa.Table]:
    random = np.random.default_rng(seed)
    targets, sizes = random.integers(2, size=count), random.integers(8, 40, size=count)
    graph = np.repeat(np.arange(count), sizes)
    atom = np.arange(len(graph)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    elements = [random.choice(ELEMENTS, len(graph), p=shares) for shares in ELEMENT_SHARES]
    charge = random.choice([-1.0, 0.0, 1.0, np.nan], len(graph), p=[0.03, 0.92, 0.03, 0.02])
    nodes = {"graph_id": graph, "id": atom, "element": np.choose(targets[graph], elements)}

    in_chain = atom > 0
    closes_ring = (atom >= 5) & (random.random(len(graph)) < 0.05 + 0.1 * targets[graph])
    parent = np.maximum(atom - random.integers(1, 4, size=len(graph)), 0)
    edges: dict[str, Any] = {
        "graph_id": np.concatenate([graph[in_chain], graph[closes_ring]]),
        "src": np.concatenate([atom[in_chain], atom[closes_ring]]),
        "dst": np.concatenate([parent[in_chain], atom[closes_ring] - 5]),
    }
    edges["bond"] = random.choice(["single", "double"], len(edges["src"]), p=[0.85, 0.15])
    return {
        "graphs": pa.table({"graph_id": np.arange(count), "target": targets}),
        "nodes": pa.table(nodes | {"charge": charge}),
        "edges": pa.table(edges),
    }


def main(folder: str, count: str = "1000") -> None:
    Path(folder).mkdir(parents=True)
    for name, table in generate(int(count)).items():
        pq.write_table(table, Path(folder, f"{name}.parquet"))


if __name__ == "__main__":
    main(*sys.argv[1:])
