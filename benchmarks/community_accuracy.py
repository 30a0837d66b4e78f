"""Pooled F1 of every community search, on seen and on unseen communities.

python -m benchmarks.community_accuracy [DATA_SET ...] [--rows GROUP ...] [--jobs N] [--seed N]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import fmean

import torch
from threadpoolctl import threadpool_limits

from benchmarks.community_data import PUBLIC, labelled
from graphpipe.community.baselines import baselines
from graphpipe.community.classical import METHODS
from graphpipe.community.classical.method import WorkLimitError
from graphpipe.community.config import CommunityConfig
from graphpipe.community.qdgcn.training import train_splits
from graphpipe.community.qdgcn.workers import join_workers
from graphpipe.community.scoreboard import PROTOCOLS
from graphpipe.community.scoring import score
from graphpipe.community.search import searcher
from graphpipe.community.splits import draw_splits


def paper(**model):
    """Scored as in the paper, on seen communities only."""
    return {"preset": "paper", "model": model, "unseen_splits": 0}


BASELINES = ("every_node", "lookup", "ppr", "ppr_sweep")
GROUPS = {
    "baselines": dict.fromkeys(BASELINES),
    "classical": dict.fromkeys(METHODS),
    "paper": {"paper": {"preset": "paper"}},
    "default": {"default": {}},
    "paper-ablations": {
        "paper, no graph encoder": paper(encoders=["structure", "attribute"]),
        "paper, no structure encoder": paper(encoders=["graph", "attribute"]),
        "paper, no attribute encoder": paper(encoders=["graph", "structure"]),
        "paper, no fusion between layers": paper(fuse_layers=False),
        "paper, fusion by sum": paper(fusion="sum"),
        "paper, threshold 0.5": paper(threshold=0.5),
    },
    "default-ablations": {
        "default, no memory": {"model": {"memory": False}},
        "default, no clusters": {"training": {"clusters": False}},
        "default, no relative inputs or clusters": {"model": {"relative": False}},
        "default, no attribute encoder": {"model": {"encoders": ["structure"]}},
        "default, with graph encoder": {"model": {"encoders": ["graph", "structure", "attribute"]}},
    },
}
ROWS = {row: options for group in GROUPS.values() for row, options in group.items()}


def measure(row, name, seed, device):
    """The mean over the splits of each protocol, or nothing if the method met its work limit."""
    graph, communities = labelled(name)
    config = CommunityConfig.parse({**(ROWS[row] or {}), "seed": seed})
    splits = draw_splits(graph, communities, config.queries, config.unseen_splits, seed)
    f1 = {}
    try:
        if row in BASELINES:
            searches = [baselines(graph, split, config.model)[row] for split in splits]
        elif row in METHODS:
            searches = [searcher(METHODS[row](), graph)] * len(splits)
        else:
            searches = [m for m, _ in train_splits(graph, splits, config, join_workers(device))]
        for split, search in zip(splits, searches, strict=True):
            f1.setdefault(split.protocol, []).append(score(search, split.test)["f1"])
    except WorkLimitError:
        return {}
    return {protocol: fmean(values) for protocol, values in f1.items()}


def one_thread():
    torch.set_num_threads(1)
    threadpool_limits(1)


def cell(results):
    """Seen / unseen, as means over the results."""
    means = (
        f"{fmean(r[protocol] for r in results):.3f}" if all(protocol in r for r in results) else "-"
        for protocol in PROTOCOLS
    )
    return " / ".join(means)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PUBLIC))
    parser.add_argument("--rows", nargs="+", choices=GROUPS, default=["baselines", "default"])
    parser.add_argument("--jobs", type=int, default=1, help="processes, of one thread each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()

    print("| seen / unseen |", " | ".join(options.names), "| mean |")
    print("|---" * (len(options.names) + 2) + "|")
    with ProcessPoolExecutor(options.jobs, get_context("spawn"), one_thread) as pool:
        pending = {
            row: [pool.submit(measure, row, n, options.seed, options.device) for n in options.names]
            for group in options.rows
            for row in GROUPS[group]
        }
        for row, futures in pending.items():
            results = [future.result() for future in futures]
            cells = [*(cell([result]) for result in results), cell(results)]
            print(f"| {row} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
