"""The published QD-GCN against its dense, query-at-a-time form, on one thread.

python -m benchmarks.qdgcn [DATA_SET ...]
"""

import copy
import sys

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from benchmarks.community_data import labelled
from benchmarks.timing import Row, median_seconds, print_rows
from graphpipe.community.queries import in_batches
from tests.community.dense import Dense
from tests.community.trainers import trainer_on

DENSE_SAMPLE = 12
"""The dense form takes as long for every query, so a sample is timed and scaled up."""
TARGETS = {"cora": (25, 30)}


def compare(name):
    trainer, split = trainer_on(*labelled(name), preset="paper", device="cpu")
    model, schedule = trainer.model, trainer.config.training
    trainer.train_epoch(0)
    model.freeze()
    numbers = torch.tensor(model.batcher.numbers, dtype=torch.float32)
    dense = Dense(model.graph, model.config, copy.deepcopy(model.network), numbers)
    optimizer = torch.optim.Adam(dense.network.parameters(), schedule.learning_rate, fused=True)
    queries = [example.query for example in split.test]

    def our_scores():
        model.freeze()
        return [answer.scores for answer in model.scores(queries)]

    @torch.no_grad()
    def dense_scores():
        dense.network.eval()
        return [dense([query])[0].sigmoid().numpy() for query in queries[:DENSE_SAMPLE]]

    def dense_epoch():
        dense.network.train()
        for batch in in_batches(split.train[:DENSE_SAMPLE], schedule.batch_size):
            for query, members in batch:
                (logits,) = dense([query])
                truth = torch.zeros_like(logits)
                truth[members] = 1
                (binary_cross_entropy_with_logits(logits, truth) / len(batch)).backward()
            optimizer.step()
            optimizer.zero_grad()

    for query, ours, theirs in zip(queries, our_scores(), dense_scores(), strict=False):
        theirs[query.nodes] = 1
        np.testing.assert_allclose(ours, theirs, atol=1e-5)

    epoch_target, query_target = TARGETS.get(name, (None, None))
    for work, sides, count, target in (
        ("epoch of", (lambda: trainer.train_epoch(1), dense_epoch), len(split.train), epoch_target),
        ("answers to", (our_scores, dense_scores), len(queries), query_target),
    ):
        ours, theirs = median_seconds(*sides)
        label = f"QD-GCN, {work} {count} queries, {name}"
        yield Row(label, "dense form", ours, theirs * count / DENSE_SAMPLE, target)


def rows(names=()):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    for name in names or TARGETS:
        yield from compare(name)
    torch.set_num_threads(threads)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
