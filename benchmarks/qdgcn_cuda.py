"""QD-GCN on a CUDA GPU against one CPU thread: python -m benchmarks.qdgcn_cuda [DATA_SET ...]"""

import sys

import numpy as np
import torch

from benchmarks.community_data import labelled
from benchmarks.timing import Row, median_seconds, print_rows
from tests.community.trainers import trainer_on

REPEATED = 5
"""The test queries are asked this many times over, to fill several of the GPU's batches."""


def compare(name, preset):
    (gpu, split), (cpu, _) = (
        trainer_on(*labelled(name), preset=preset, device=device) for device in ("cuda", "cpu")
    )
    queries = [example.query for example in split.test] * REPEATED

    def epoch(trainer):
        trainer.train_epoch(0)
        torch.cuda.synchronize()

    def scores(trainer):
        trainer.model.freeze()
        return [answer.scores for answer in trainer.model.scores(queries)]

    epoch(cpu), epoch(gpu)
    cpu.model.network.load_state_dict(gpu.model.network.state_dict())
    pairs = zip(scores(gpu), scores(cpu), strict=True)
    difference = max(np.abs(ours - theirs).max() for ours, theirs in pairs)
    assert difference < 1e-4, difference

    label = f"`{preset}`, {name}"
    times = median_seconds(lambda: epoch(gpu), lambda: epoch(cpu))
    yield Row(f"{label}, epoch of {len(gpu.training)} queries", "CPU", *times)
    times = median_seconds(lambda: scores(gpu), lambda: scores(cpu))
    yield Row(f"{label}, answers to {len(queries)} (within {difference:.0e})", "CPU", *times)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    runs = [(name, preset) for name in sys.argv[1:] or ["cora"] for preset in ("paper", "default")]
    print_rows(row for run in runs for row in compare(*run))
