"""GraKeL's kernels, which the benchmarks use too, and helpers for checking by hand."""

from collections import Counter

import numpy as np

from graphpipe import kernel_features


def dot_products(bags):
    """The products of Counters, exact until they become floats."""
    return np.array([[float(sum(a[key] * b[key] for key in a)) for b in bags] for a in bags])


def grakel_wl_oa(graphs, iterations=5):
    import grakel

    return grakel.WeisfeilerLehmanOptimalAssignment(n_iter=iterations).fit_transform(graphs)


def grakel_walks(graphs, steps=3, decay=0.1):
    """GraKeL lets any two nodes match as walks of no steps, so that term is replaced."""
    import grakel

    kernel = grakel.RandomWalkLabeled(lamda=decay, p=steps, method_type="baseline")
    labels = [Counter(graph.get_labels().values()) for graph in graphs]
    sizes = [bag.total() for bag in labels]
    return kernel.fit_transform(graphs) - np.outer(sizes, sizes) + dot_products(labels)


def explained(method, batch, **options):
    """The first graph's feature vector, by what its features mean."""
    vectors, key = kernel_features(batch, method, **options)
    row = zip(key["meaning"].to_pylist(), vectors.toarray()[0], strict=True)
    return {meaning: value for meaning, value in row if value}
