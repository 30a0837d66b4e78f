"""Community searches that need no training. `METHODS[name](...).prepare(graph)` gives a search."""

from graphpipe.community.classical.acq import ACQ
from graphpipe.community.classical.atc import ATC
from graphpipe.community.classical.ctc import CTC
from graphpipe.community.classical.k_clique import KClique
from graphpipe.community.classical.k_core import KCore
from graphpipe.community.classical.k_ecc import KECC
from graphpipe.community.classical.k_truss import KTruss
from graphpipe.community.classical.method import Method

METHODS: dict[str, type[Method]] = {
    "k_core": KCore,
    "k_truss": KTruss,
    "k_clique": KClique,
    "k_ecc": KECC,
    "ctc": CTC,
    "acq": ACQ,
    "atc": ATC,
}
