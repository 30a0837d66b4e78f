"""QD-GCN transcribed from its equations with dense matrices: the oracle, and the speed baseline."""

import numpy as np
import torch
from scipy.sparse.csgraph import dijkstra
from torch.nn import functional

from graphpipe.community.qdgcn.network import Network


class Dense:
    """Reads the weights of a `Network`, and shares no code with it."""

    def __init__(self, graph, config, network: Network, numbers=None):
        self.graph, self.config, self.network = graph, config, network
        self.tensors = network.state_dict(keep_vars=True)
        self.like = next(network.parameters())
        a = torch.tensor(graph.adjacency.toarray()).to(self.like)
        root = a.sum(1).clamp(min=1).rsqrt()
        self.s = root[:, None] * a * root
        x = torch.tensor(graph.keywords.toarray()).to(self.like)
        self.x = x / x.sum(1, keepdim=True).clamp(min=1)
        self.features = self.x if numbers is None else torch.cat([self.x, numbers], dim=1)

    def inputs(self, query):
        distance = dijkstra(self.graph.adjacency, indices=query.nodes, min_only=True)
        reached = np.isfinite(distance)
        proximity = np.where(reached, 1 - distance / (distance[reached].max() + 1), 0)
        wanted = np.isin(np.arange(self.x.shape[1]), query.attributes)[:, None]
        located = np.stack([distance == 0, proximity], axis=1)
        return torch.tensor(located).to(self.like), torch.tensor(wanted).to(self.like)

    def __call__(self, queries):
        """Logits, queries by nodes. Batch norm alone looks at more than one query."""
        t, u = map(list, zip(*map(self.inputs, queries), strict=True))
        g, n = self.features, None
        for layer in range(self.config.layers):
            last = layer == self.config.layers - 1
            parts = {}
            if self.has(layer, "encoders.graph"):
                g = self.conv(layer, "graph", g)
                parts["graph"] = [g] * len(queries)
                if not last:
                    (g,) = self.act(layer, "graph", [g])
            if self.has(layer, "encoders.structure"):
                parts["structure"] = [self.conv(layer, "structure", h) for h in t]
            if self.has(layer, "encoders.attribute"):
                if layer:
                    w, b = self.affine(layer, "update")
                    sums = [self.x.T @ z + old @ w + b for z, old in zip(n, u, strict=True)]
                    u = self.act(layer, "keywords", sums)
                w, b = self.affine(layer, "encoders.attribute")
                parts["attribute"] = [self.x @ each @ w + b for each in u]

            if not last and not self.config.fuse_layers:
                t, n = (
                    self.act(layer, name, parts[name]) if name in parts else None
                    for name in ("structure", "attribute")
                )
                continue
            w, b = self.affine(layer, "fusion")
            join = sum if self.config.fusion == "sum" else torch.hstack
            z = [join(each) @ w + b for each in zip(*parts.values(), strict=True)]
            t = n = z if last else self.act(layer, "fusion", z)
        return torch.stack(z).squeeze(-1)

    def has(self, layer, name):
        return f"layers.{layer}.{name}.weight" in self.tensors

    def affine(self, layer, name):
        return (self.tensors[f"layers.{layer}.{name}.{part}"] for part in ("weight", "bias"))

    def conv(self, layer, name, h):
        w, b = self.affine(layer, f"encoders.{name}")
        inputs, outputs = h.shape[1], w.shape[1]
        # In the cheaper order, so that the baseline is not slow for want of brackets.
        spread = (self.s @ h) @ w[:inputs] if inputs < outputs else self.s @ (h @ w[:inputs])
        return spread + h @ w[inputs:] + b

    def act(self, layer, name, each):
        mean, variance, scale, shift = (
            self.tensors[f"layers.{layer}.acts.{name}.{part}"]
            for part in ("mean", "variance", "scale", "shift")
        )
        training = self.network.training
        rows = functional.batch_norm(torch.cat(each), mean, variance, scale, shift, training)
        return functional.dropout(rows.relu(), self.config.dropout, training).chunk(len(each))
