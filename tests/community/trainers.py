from graphpipe.community.config import CommunityConfig
from graphpipe.community.qdgcn.relative import Topics
from graphpipe.community.qdgcn.training import Trainer
from graphpipe.community.qdgcn.workers import join_workers
from graphpipe.community.splits import draw_split
from tests.community.samples import QUICK, planted


def trainer_on(graph, communities, **options):
    """The trainer of the seen split, and that split."""
    config = CommunityConfig.parse(options)
    split = draw_split(graph, communities, config.queries, "seen", seed=config.seed)
    topics = Topics.fit(graph) if config.model.relative else None
    return Trainer(graph, split, config, join_workers(config.device), topics), split


def trainer_of(**options):
    """A quick training on a small graph; sections are merged with those of `QUICK`."""
    merged = {k: QUICK[k] | v if isinstance(v, dict) else v for k, v in options.items()}
    return trainer_on(*planted(), **QUICK | merged)[0]
